import psutil
import pytest

from fm_lab.runtime.memory_quota import MemoryQuota, MemoryQuotaExceededError, compute_default_limit


class Owner:
    def __init__(self):
        self.cycle = self


def test_request_is_rejected_before_allocation():
    quota, created = MemoryQuota(1000), []
    owner = quota.allocate(700, Owner)
    with pytest.raises(MemoryQuotaExceededError, match="400 bytes required, but 300 of 1,000"):
        quota.allocate(400, lambda: created.append(Owner()))
    assert not created
    del owner
    assert quota.allocate(1000, Owner)


def test_estimate_is_reserved_during_creation_and_then_replaced_by_the_measured_size():
    quota = MemoryQuota(1000)

    def create_owner():
        assert quota.free_bytes == 100
        return Owner()

    _owner = quota.allocate(900, create_owner, lambda owner: 200)
    assert quota.free_bytes == 800


@pytest.mark.parametrize(
    ("create", "error_type"), [(lambda: 1 / 0, ZeroDivisionError), (Owner, MemoryQuotaExceededError)]
)
def test_failed_allocation_releases_its_reservation(create, error_type):
    quota = MemoryQuota(1000)
    with pytest.raises(error_type) as _traceback_holder:
        quota.allocate(900, create, lambda owner: 1001)
    assert quota.free_bytes == 1000


def test_owners_are_evicted_only_as_far_as_needed():
    quota = MemoryQuota(1000)
    owners = [quota.allocate(300, Owner) for _ in range(3)]
    quota.evict_owner = lambda: bool(owners and owners.pop())
    with pytest.raises(MemoryQuotaExceededError):
        quota.allocate(1001, Owner)
    assert len(owners) == 3
    quota.allocate(600, Owner)
    assert len(owners) == 1


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/", {"memory.max": "300000000"}),
        ("0::/pod/app", {"pod/app/memory.max": "max", "pod/memory.max": "300000000"}),
        ("5:cpu:/other\n4:memory:/docker/1a\n0::/", {"memory/memory.limit_in_bytes": "300000000"}),
    ],
)
def test_default_limit_is_a_third_of_the_cgroup_limit(tmp_path, membership, limits):
    files = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert compute_default_limit(tmp_path) == 100_000_000


def test_default_limit_without_cgroups_is_a_third_of_physical_memory(tmp_path):
    assert compute_default_limit(tmp_path) == min(psutil.virtual_memory().total // 3, 4_000_000_000)
