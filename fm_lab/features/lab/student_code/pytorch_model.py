import torch
from torch import nn


class FactorizationMachine(nn.Module):
    def __init__(self, n, k):
        super().__init__()
        self.w0 = nn.Parameter(torch.zeros(()))
        self.w = nn.Embedding(n, 1)
        self.V = nn.Embedding(n, k)
        nn.init.zeros_(self.w.weight)
        nn.init.normal_(self.V.weight, std=0.1)

    def forward(self, indices, values):
        linear = torch.einsum("mp,mp->m", self.w(indices).squeeze(2), values)
        e = self.V(indices) * values.unsqueeze(2)  # (m, p, k)
        return self.w0 + linear + (e.sum(1).square() - e.square().sum(1)).sum(1) / 2


def train_batch(model, optimizer, indices, values, y):
    """For example, optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=1e-4)."""
    optimizer.zero_grad()
    loss = nn.functional.mse_loss(model(indices, values), y) / 2
    loss.backward()
    optimizer.step()
    return loss.item()
