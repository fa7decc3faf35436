from io import BytesIO

import orjson
import pytest
from PIL import Image
from playwright.sync_api import expect

from gates.blocks.volume import Box
from gates.scenes.motion import motion_of
from gates.scenes.scene import Marker, make_scene
from gates.services.design.animations import animation_json
from gates.services.design.gate_values import design_of
from tests.builds import PLANKS, STONE, fill
from tests.gates.ui.stage import answer

RECORD_PICKS = (
    "window.picks = []; document.addEventListener('viewer:pick', (event) => picks.push(event.detail))"
)


def showing(scene, options=""):
    source = f"{{% viewer {options} %}}{{% viewer_scene scene %}}"
    return lambda request: answer(request, source, scene=scene)


def color_at(viewer, cell):
    spot = viewer.element.evaluate("(viewer, cell) => viewer.screenPosition(cell)", list(cell))
    return Image.open(BytesIO(viewer.page.screenshot())).getpixel((spot["x"], spot["y"]))[:3]


def is_on_screen(viewer, cell):
    return viewer.element.evaluate("(viewer, cell) => viewer.screenPosition(cell)", list(cell)) is not None


@pytest.fixture
def document(gate):
    return orjson.loads(animation_json(gate))


def test_it_replays_the_frames_forward_and_back(stage, viewer, world, document, assert_accessible):
    page = stage(page=showing(make_scene(world_id=world.pk, animation=document)))
    viewer.wait()
    assert is_on_screen(viewer, (1, 64, 0)) and not is_on_screen(viewer, (1, 71, 0))
    assert_accessible(page)

    ticks = document["durationTicks"]
    page.get_by_role("slider", name="Frame").fill(str(ticks - 5))
    page.get_by_role("button", name="Play").click()
    expect(viewer.element).to_contain_text(f"Frame {ticks} of {ticks}")
    expect(viewer.element).to_contain_text("12 blocks")
    assert is_on_screen(viewer, (1, 71, 0)) and not is_on_screen(viewer, (1, 64, 0))

    page.get_by_role("slider", name="Frame").press("Home")
    assert is_on_screen(viewer, (1, 64, 0)) and not is_on_screen(viewer, (1, 71, 0))


def test_a_gate_shows_through_the_wall_that_it_rises_into(stage, viewer, world, build, make_gate):
    build(fill((0, 64, 0), (2, 67, 0), PLANKS) | fill((-2, 68, -1), (4, 73, 1), "minecraft:blue_wool"))
    gate = make_gate()
    motion = motion_of(design_of(gate), gate.capture.snapshot)
    page = stage(
        page=showing(make_scene(world_id=world.pk, animation=orjson.loads(animation_json(gate)), **motion))
    )
    viewer.look_at((0, 64, 0), (2, 71, 0), "north")
    bare_red = color_at(viewer, (1, 70, -1))[0]

    page.get_by_role("slider", name="Frame").press("End")
    expect(viewer.element).to_have_attribute("data-gate-blocks", "0")
    assert color_at(viewer, (1, 70, -1))[0] > bare_red + 40


def test_a_swap_keeps_the_camera_and_the_surroundings(stage, viewer, page, world, document):
    fetched = []
    page.on("request", lambda request: "/scene?" in request.url and fetched.append(request.url))
    fragment = """{% viewer_scene scene %}
      <button type="button" data-viewer-highlight="{{ cells|positions_json }}">Finding</button>"""
    source = """{% viewer key="one" %}<div id="live">{% viewer_scene scene %}</div>
      <button hx-get="/stage/next" hx-target="#live">Next</button>"""
    cells = [(0, 64, 0), (1, 64, 0)]
    later = make_scene(world_id=world.pk, ghosts=cells, markers=[Marker("<b>&amp;", (0, 64, 0))])
    stage(
        page=lambda request: answer(request, source, scene=make_scene(world_id=world.pk, animation=document)),
        next=lambda request: answer(request, fragment, scene=later, cells=cells),
    )
    viewer.wait()
    start = viewer.element.get_attribute("data-camera")
    page.get_by_role("application").press("ArrowLeft")
    expect(viewer.element).not_to_have_attribute("data-camera", start)
    turned = viewer.element.get_attribute("data-camera")

    page.get_by_role("button", name="Next").click()
    expect(viewer.element).to_have_attribute("data-ghosts", "2")
    expect(viewer.element.get_by_text("<b>&amp;")).to_be_visible()
    viewer.wait()
    assert (viewer.element.get_attribute("data-camera"), len(fetched)) == (turned, 1)

    page.get_by_role("button", name="Finding").click()
    expect(viewer.element).to_have_attribute("data-highlighted", "2")
    page.get_by_role("button", name="Finding", pressed=True).click()
    expect(viewer.element).to_have_attribute("data-highlighted", "0")

    page.reload()
    viewer.wait()
    assert viewer.element.get_attribute("data-camera") == turned


def test_blocks_far_from_the_origin_are_drawn_cut_away_and_picked(stage, viewer, world, build):
    x = 29_000_000
    box = Box((x, 60, -8), (x + 8, 70, 0))
    wall, treasure = fill((x, 60, -8), (x + 8, 70, -8), "minecraft:red_wool"), (x + 4, 64, 0)
    build(wall | {treasure: "minecraft:lime_wool"}, box)
    page = stage(page=showing(make_scene(world_id=world.pk, focus=box), "picking=True"))
    page.evaluate(RECORD_PICKS)
    viewer.look_at(box.min, box.max, "north")
    red, green, _ = color_at(viewer, (x + 4, 64, -8))
    assert red > 2 * green and not is_on_screen(viewer, treasure)

    page.get_by_role("slider", name="Cut from the front").fill("50")
    viewer.click_block(treasure)

    [pick] = page.evaluate("picks")
    assert (pick["cell"], pick["state"], pick["normal"]) == (
        list(treasure),
        "minecraft:lime_wool",
        [0, 0, -1],
    )
    assert pick["camera"][2] < -8


def test_from_within_rock_a_click_picks_what_is_seen(stage, viewer, world, build):
    box, treasure = Box((-12, 56, -20), (12, 76, 4)), (0, 64, 0)
    rock, cave = fill(box.min, box.max, STONE), fill((-3, 64, -3), (3, 67, 3), "minecraft:air")
    build(rock | cave | {treasure: "minecraft:lime_wool"}, box)
    stage(page=showing(make_scene(world_id=world.pk, focus=box), "picking=True"))

    viewer.look_at(treasure, treasure, "north")

    red, green, _ = color_at(viewer, treasure)  # Asks where a click would pick it.
    assert green > red + 30


def test_the_next_page_has_the_same_cut_in_other_surroundings(stage, viewer, world, build):
    box, treasure = Box((-4, 60, -4), (4, 110, 4)), (0, 64, 0)
    build(fill((-4, 66, -4), (4, 110, 4), STONE) | {treasure: PLANKS}, box)
    whole, near = (make_scene(world_id=world.pk, focus=focus) for focus in (box, Box(treasure, treasure)))
    page = stage(page=showing(whole, 'key="one"'), near=showing(near, 'key="one"'))
    viewer.wait()
    page.get_by_role("slider", name="Cut from the top").fill("45")
    expect(viewer.element).to_have_attribute("data-world-blocks", "1")

    page.goto(page.url.replace("/page", "/near"))

    viewer.wait()
    expect(viewer.element).to_have_attribute("data-world-blocks", "1")


def test_it_jumps_to_pasted_coordinates_and_picks_by_keyboard(stage, viewer, world, build):
    build({(500, 64, -20): "minecraft:gold_block"}, Box((496, 60, -24), (504, 68, -16)))
    page = stage(
        page=showing(make_scene(world_id=world.pk, focus=Box((0, 64, 0), (0, 64, 0))), "picking=True")
    )
    page.evaluate(RECORD_PICKS)
    expect(viewer.element).to_contain_text("No blocks of the world are known here.")
    field = page.get_by_role("textbox", name="Go to coordinates")
    field.fill("the castle")
    field.press("Enter")
    expect(viewer.element.get_by_role("status")).to_contain_text("100 64 -20")

    field.fill("XYZ: 500.5 / 64.0 / -19.3")
    field.press("Enter")
    expect(viewer.element).to_contain_text("Gold block · 500 64 -20")
    page.get_by_role("application").press("Enter")
    assert [pick["cell"] for pick in page.evaluate("picks")] == [[500, 64, -20]]


def test_without_webgl_it_says_so(stage, viewer, page):
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    stage(page=showing(make_scene(ghosts=[(0, 0, 0)])))
    expect(viewer.element.get_by_role("status")).to_contain_text("needs WebGL 2")
