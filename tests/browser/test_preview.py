from browser_helpers import wait_until_idle

EXPOSE_SHADOW_ROOT = """const { attachShadow } = Element.prototype;
Element.prototype.attachShadow = function (options) {
    return (window.previewRoot = attachShadow.call(this, options));
};"""
GET_PLOT_BOX = "(root) => root.querySelector('.nsewdrag').getBoundingClientRect().toJSON()"


def test_the_preview_shows_the_chart_before_streamlit_connects_and_is_replaced_at_the_same_position(visit):
    page, blocked_routes = visit("losses"), []
    page.add_init_script(EXPOSE_SHADOW_ROOT)
    page.route("**/static/js/index.*.js", lambda route: blocked_routes.append(route))
    page.reload(wait_until="commit")
    page.wait_for_function("window.previewRoot?.querySelector('.scatterlayer .trace')", polling=100)
    preview_box = page.evaluate(f"document.fonts.ready.then(() => ({GET_PLOT_BOX})(previewRoot))")
    blocked_routes[0].continue_()
    page.unroute("**/static/js/index.*.js")
    wait_until_idle(page)
    assert page.locator("#fm-preview-host").count() == 0
    real_box = page.evaluate(f"({GET_PLOT_BOX})(document)")
    assert all(abs(real_box[side] - preview_box[side]) <= 2 for side in preview_box)
