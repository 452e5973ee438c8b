"""What an IFC model is taken to be made of, what of it carries load, and what it rests on."""

import json

import bpy
import pytest
from ifc_files import Ifc
from pytest import approx

import tumbledown
from tumbledown.materials.library import find_material
from tumbledown.materials.naming import guess_material

STUDS = [("Plasterboard", 0.0125), ("Metal Stud Layer", 0.07), ("Plasterboard", 0.0125)]
NAMES = {
    "concrete-masonry": "Concrete Masonry Units; Betonstein; Bloque de hormigón; 混凝土砌块",
    "brick-masonry": "Kalksandstein; Hochlochziegel; Brique; Laterizio; Tegl; Кирпичная кладка; 砖",
    "stone-masonry": "granite masonry; Sandstein; Natuursteen; Pierre de taille; Известняк",
    "light-masonry": "Porenbeton; Béton cellulaire; Lecablokk; Газобетон D500",
    "soil": "soil; Erdreich; Remblai; Грунт",
    "reinforced-c25": "C25/30; Hormigón HA-25; Stahlbeton C 25/30; Teräsbetoni C25/30; C25",
    "reinforced-c27.6": "Concrete 4000 psi; Concrete, 4,000 PSI; Concrete 4 ksi",
    "reinforced-c20": "Бетон В25; Calcestruzzo Rck 25; Concreto fck 20",
    "reinforced-c32": "C40混凝土; 混凝土 C40",
    "reinforced-c80": "Concrete C80/95",
    "steel-s345": "A992; Q345B; ASTM A572 Gr 50; С345; Steel 50 ksi",
    "steel-s355": "S355J2+N; Stål S355; St52; Acier S 355",
    "steel-s460": "S460; STEEL/S460ML",
    "timber-c24": "GL24h; C24; Brettschichtholz; Limtre; Madera; Legno lamellare; Древесина; 木材",
}


@pytest.mark.parametrize("expected", NAMES)
def test_materials_are_known_in_many_languages(expected):
    names = NAMES[expected].split("; ")
    guesses = {name: guess_material("", "IfcColumn ", name, "", 0.05).material for name in names}
    assert guesses == dict.fromkeys(names, expected)


@pytest.mark.parametrize(
    "name", ["First floor column", "Slab without openings", "Keystone Hall S235", "Over glass roof"]
)
def test_a_part_of_a_word_names_no_material(name):
    assert guess_material(name, "IfcSlab ", "", "", 0.2).reason == "no material named"


def test_a_number_sign_inside_a_name_hides_no_material(tmp_path):
    model = Ifc()
    model.add("IfcColumn", "Post #4 timber", (0, 0, 0), (0.3, 0.3, 3))
    summary = tumbledown.check(model.save(tmp_path / "post.ifc"))
    assert summary["mass_kg"] == approx(0.27 * find_material("timber-c24").density)


def test_a_grade_of_any_strength_is_a_material():
    assert find_material("reinforced-c27.6").compression == approx(35.6e6)
    assert find_material("steel-s460").tension == approx(460e6)


@pytest.mark.parametrize(
    ("kind", "layers", "material", "kg_m2", "bears"),
    [
        ("IfcSlab", [("Concrete screed", 0.05), ("CLT", 0.2)], "timber-c24", 100 + 84, True),
        ("IfcSlab", [("Leichtbeton", 0.05), ("Stahlbeton", 0.2)], "reinforced-c30", 550, True),
        ("IfcWall", [("Steinwolle", 0.3), ("Kalksandstein", 0.2)], "brick-masonry", 390, True),
        ("IfcWall", [("Putz", 0.02), ("Wand 1", 0.3)], "reinforced-c30", 32 + 750, True),
        ("IfcWall", [("Gipsputz", 0.02), ("R 12", 0.15)], "reinforced-c30", 18 + 375, True),
        ("IfcWall", STUDS, "partition", 22.5 + 3.5, False),
        ("IfcWall", [("Gipskarton", 0.025), ("Mineralwolle", 0.075)], "insulation", 30, False),
        (
            "IfcWall",
            [("Brick", 0.09), ("Air", 0.05), ("Metal Stud", 0.15)],
            "partition",
            170,
            False,
        ),
    ],
)
def test_layers_give_their_core_and_their_weight(kind, layers, material, kg_m2, bears):
    names, depth = "\n".join(name for name, _ in layers), sum(depth for _, depth in layers)
    stack = json.dumps([[*layer, ""] for layer in layers])
    guess = guess_material("", f"{kind} ", names, "", depth, stack)
    assert (guess.material, guess.bears) == (material, bears)
    assert guess.density * depth == approx(kg_m2, rel=0.01)


def room(*, columns=True):
    """A slab on four columns, over a floor with a partition and a pane."""
    ifc = Ifc()
    ifc.add("IfcSlab", "floor", (0, 0, 0), (4, 3, 0.2), "Concrete")
    ifc.add("IfcSlab", "roof", (0, 0, 2.7), (4, 3, 2.9), "Concrete")
    for x, y in [(0, 0), (0, 2.7), (3.7, 0), (3.7, 2.7)] * columns:
        ifc.add("IfcColumn", "column", (x, y, 0.2), (x + 0.3, y + 0.3, 2.7), "Concrete")
    ifc.add("IfcWall", "partition", (0, 1.4, 0.2), (4, 1.495, 2.7), STUDS)
    unit = ifc.add("IfcElementAssembly", "unit")
    ifc.compose(ifc.add("IfcCurtainWall", "facade"), unit)
    ifc.compose(unit, ifc.add("IfcPlate", "pane", (1, 0, 0.2), (2, 0.02, 2.2), "Glas"))
    return ifc


def test_partitions_and_glass_weigh_but_carry_nothing(tmp_path):
    path = room().save(tmp_path / "a.ifc")
    summary = tumbledown.check(path)
    assert summary["weight_only_kg"] == approx(260 + 100, rel=0.01)
    assert summary["support_reaction_n"] == approx(9.81 * (5.7 * 2500 + 360), rel=1e-3)
    masses = [row["mass_kg"] for row in summary["assumed_materials"]]
    assert masses == approx([12_000, 2250, 260, 100], rel=0.01)
    assert not tumbledown.check(path, remove="column")["stands"]
    propped = tumbledown.check(room(columns=False).save(tmp_path / "b.ifc"))
    assert not propped["stands"]
    assert any("'roof' rest on nothing but partitions" in text for text in propped["warnings"])
    group = [{"match": "class=IfcWall", "material": "reinforced"}]
    assert tumbledown.check(path, remove="column", group=group)["stands"]


def test_weights_survive_in_a_scene_and_can_be_overruled(scene, tmp_path):
    def summary():
        return json.loads(bpy.context.scene.tumbledown.built["summary"])

    mass = tumbledown.build(room().save(tmp_path / "a.ifc"))["mass_kg"]
    assert not bpy.context.scene.objects["partition"].visible_get()
    for operator in (bpy.ops.tumbledown.update, bpy.ops.tumbledown.build):
        operator()
        assert summary()["mass_kg"] == approx(mass, rel=1e-4)
    bpy.ops.tumbledown.override(index=2)
    bpy.context.scene.tumbledown.group[0].material = "brick"
    bpy.ops.tumbledown.update()
    assert summary()["mass_kg"] == approx(mass - 260 + 0.95 * 1800, rel=1e-3)


def hillside(footing="", step=1.5):
    """A deck of 12 m on two piers, of which the second starts higher."""
    ifc = Ifc()
    for x, z in ((0, 0), (11.5, step)):
        if footing:
            ifc.add("IfcBeam", footing, (x - 2, -1, z), (x + 2.5, 2, z + 0.5))
        ifc.add("IfcColumn", f"pier {x}", (x, 0, z + 0.5 * bool(footing)), (x + 0.5, 1, 8))
    ifc.add("IfcSlab", "deck", (0, 0, 8), (12, 1, 8.5))
    return ifc


@pytest.mark.parametrize(
    ("footing", "step", "reason"),
    [
        ("Zapata Z-1", 4, "named a foundation"),
        ("B 7", 1.5, "under a column or wall"),
        ("", 1.5, "the foot of a column or wall"),
        ("", 4, "the foot of a column or wall"),
    ],
)
def test_a_pier_rests_on_higher_ground_unless_overruled(tmp_path, footing, step, reason):
    path = hillside(footing, step).save(tmp_path / "a.ifc")
    summary = tumbledown.check(path)
    (row,) = summary["assumed_supports"]
    assert (summary["verdict"], row["reason"], row["levels_m"][-1]) == ("stands", reason, step)
    assert any("--off-ground" in warning for warning in summary["warnings"])
    assert not tumbledown.check(path, search={"off_ground": "*"})["stands"]


def test_what_hangs_or_floats_is_no_support(tmp_path):
    ifc = room()
    ifc.add("IfcSlab", "floating", (8, 0, 1), (10, 2, 1.2))
    ifc.add("IfcWall", "fascia", (4, 0, 1.4), (4.1, 3, 2.9))
    ifc.add("IfcSlab", "Machine foundation", (1, 1, 2.9), (2, 2, 3.1))
    summary = tumbledown.check(path := ifc.save(tmp_path / "a.ifc"), search={"element_size_m": 0})
    assert (summary["assumed_supports"], summary["unsupported_elements"]) == ([], 1)
    assert tumbledown.check(path, search={"on_ground": "floating"})["stands"]


def test_a_foot_is_found_and_overruled_in_the_panel(scene, tmp_path):
    bpy.ops.tumbledown.import_model(filepath=str(hillside().save(tmp_path / "a.ifc")))
    for off_ground, names in (("", [["pier 11.5"]]), ("pier*", [])):
        scene.tumbledown.search.off_ground = off_ground
        bpy.ops.tumbledown.build()
        rows = json.loads(scene.tumbledown.built["summary"])["assumed_supports"]
        assert [row["names"] for row in rows] == names


def test_a_plank_bears_on_the_beam_that_it_hovers_above(tmp_path):
    ifc = Ifc()
    ifc.add("IfcBeam", "left", (0, 0, 0), (0.1, 1.2, 0.5))
    ifc.add("IfcBeam", "right", (5.9, 0, 0), (6, 1.2, 0.47))
    ifc.add("IfcSlab", "plank", (0, 0, 0.5), (6, 1.2, 0.7))
    assert tumbledown.check(ifc.save(tmp_path / "a.ifc"))["stands"]
