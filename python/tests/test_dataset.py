"""Data sets, read back as their users read them."""

import json
import shutil
import subprocess
import time

import numpy as np
import pytest
import trimesh
from distributed import Client, LocalCluster
from PIL import Image
from pycocotools.coco import COCO

import clatter

STAGE = "[[plane]]\n[[camera]]\nposition = [1, 1, 1]\nwidth = 160\nheight = 120\n"
COMMAND = "clatter dataset stage.toml --meshes meshes --units mm --scenes 4 --views 2 --count 4 --out"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The meshes are convex, in millimetres, and away from their origins."""
    home = tmp_path_factory.mktemp("data")
    (home / "meshes/more").mkdir(parents=True)
    (home / "stage.toml").write_text(STAGE)
    trimesh.creation.box((80, 50, 30)).apply_translation((200, 0, -70)).export(home / "meshes/brick.stl")
    trimesh.creation.cone(35, 70, sections=5).export(home / 'meshes/more/a "cone".ply')
    subprocess.run([*COMMAND.split(), "set"], cwd=home, check=True)
    return home


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def image(path):
    with Image.open(path) as opened:
        return np.array(opened)


def test_coco_reads_it_and_its_masks_are_those_of_bop(home):
    coco = COCO(home / "set/coco.json")
    assert [category["name"] for category in coco.cats.values()] == ["brick", 'more/a "cone"']
    assert len(coco.imgs) == 8
    assert len(coco.anns) > 24
    for number, entry in coco.imgs.items():
        path = home / "set" / entry["file_name"]
        assert image(path).shape == (120, 160, 3)
        masks = [image(mask) > 0 for mask in sorted(path.parents[1].glob(f"mask_visib/{path.stem}_*"))]
        for annotation, mask in zip(coco.imgToAnns[number], filter(np.any, masks), strict=True):
            assert np.array_equal(coco.annToMask(annotation), mask)
            assert annotation["area"] == mask.sum()
            rows, columns = np.nonzero(mask)
            assert annotation["bbox"] == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


def depth_of(mesh, steps):
    """Of a convex solid, along rays from the origin: the last plane that they enter before they leave one."""
    rates = steps @ mesh.face_normals.T
    crossings = (mesh.face_normals * mesh.triangles[:, 0]).sum(-1) / rates
    entry, leaving = np.where(rates < 0, crossings, 0).max(-1), np.where(rates > 0, crossings, np.inf).min(-1)
    return np.where(entry < leaving, entry, np.inf)


def test_poses_put_the_files_own_vertices_where_the_masks_and_depths_are(home):
    sources = [trimesh.load(home / "meshes" / name) for name in ("brick.stl", 'more/a "cone".ply')]
    for number, source in enumerate(sources, 1):
        assert np.allclose(trimesh.load(home / f"set/models/obj_{number:06}.ply").bounds, source.bounds, atol=1e-4)
    diameter = json.loads((home / "set/models/models_info.json").read_text())["1"]["diameter"]
    assert diameter == pytest.approx(np.linalg.norm((80, 50, 30)))
    rows, columns = np.indices((120, 160))
    for scene in (home / "set/train").iterdir():
        cameras, poses, facts = (
            json.loads((scene / f"scene_{name}.json").read_text()) for name in ("camera", "gt", "gt_info")
        )
        for view, camera in cameras.items():
            steps = np.stack([columns, rows, rows * 0 + 1], -1) @ np.linalg.inv(np.reshape(camera["cam_K"], (3, 3))).T
            depth = image(scene / f"depth/{int(view):06}.png") * camera["depth_scale"]
            lowest = np.inf
            for number, pose in enumerate(poses[view]):
                placed = sources[pose["obj_id"] - 1].copy()
                placed.vertices = placed.vertices @ np.reshape(pose["cam_R_m2c"], (3, 3)).T + pose["cam_t_m2c"]
                expected = depth_of(placed, steps)
                whole, visible = (
                    image(scene / f"{kind}/{int(view):06}_{number:06}.png") > 0 for kind in ("mask", "mask_visib")
                )
                assert (whole != np.isfinite(expected)).sum() <= 2
                assert (visible != (abs(depth - expected) < 0.2)).sum() <= 4
                assert facts[view][number]["px_count_visib"] == visible.sum()
                heights = ((placed.vertices - camera["cam_t_w2c"]) @ np.reshape(camera["cam_R_w2c"], (3, 3)))[:, 1]
                lowest = min(lowest, heights.min())
            assert abs(lowest) < 1


def test_it_goes_on_after_a_kill_to_the_same_files(home):
    with subprocess.Popen([*COMMAND.split(), "killed"], cwd=home) as process:
        while process.poll() is None and not (home / "killed/train/000000").exists():
            time.sleep(0.005)
        process.kill()
    first = (home / "killed/train/000000/scene_gt.json").stat().st_mtime_ns
    subprocess.run([*COMMAND.split(), "killed", "--threads", "1"], cwd=home, check=True)
    assert (home / "killed/train/000000/scene_gt.json").stat().st_mtime_ns == first
    assert files_in(home / "killed") == files_in(home / "set")


def test_dask_writes_the_same_files(home):
    shutil.copytree(home / "set", home / "shared")
    for number in (0, 2, 3):
        shutil.rmtree(home / f"shared/train/{number:06}")
    objects = clatter.load_objects(home / "meshes", scale=0.001)
    dataset = clatter.DatasetDef(objects, clatter.load_scene(home / "stage.toml"), scenes=4, views=2, count=4)
    shown = []
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        clatter.write_dataset(dataset, home / "shared", client=client, progress=lambda *done: shown.append(done))
    assert shown == [(2, 4), (3, 4), (4, 4)]
    assert files_in(home / "shared") == files_in(home / "set")


@pytest.mark.parametrize(
    ("rest", "message"), [("set --seed 5", "other meshes"), ("meshes", "among"), ("set/train", "something else")]
)
def test_a_folder_of_something_else_is_left_alone(home, rest, message):
    before = files_in(home)
    outcome = subprocess.run([*COMMAND.split(), *rest.split()], cwd=home, capture_output=True, text=True, check=False)
    assert outcome.returncode == 2
    assert message in outcome.stderr
    assert files_in(home) == before


def test_a_smaller_run_keeps_the_annotations_of_a_larger(home):
    before = files_in(home / "set")
    subprocess.run([*COMMAND.replace("scenes 4", "scenes 2").split(), "set"], cwd=home, check=True)
    assert files_in(home / "set") == before


def test_a_bin_away_from_the_origin_holds_them_and_hides_some_of_them(home):
    scene = clatter.Scene(bins=[clatter.BinDef(size=(0.13, 0.1, 0.2), position=(1, 0.7, 0))])
    scene.cameras = [clatter.Camera((0, 0, 1), width=80, height=60)]
    dataset = clatter.DatasetDef(clatter.load_objects(home / "meshes/brick.stl", 0.001), scene, views=8, count=1)
    facts = json.loads(clatter.make_dataset_scene(dataset, 0)["scene_gt_info.json"])
    shares = [view[0]["visib_fract"] for view in facts.values()]
    assert 0.5 < min(shares) < 1


@pytest.mark.parametrize("textures", [1, 2])
def test_models_have_the_colours_that_the_pictures_show(textures, tmp_path):
    parts = [trimesh.creation.box((0.05, 0.05, 0.05)).apply_translation((0.1 * k, 0, 0)) for k in range(textures)]
    for part, colour in zip(parts, ["yellow", "cyan"], strict=False):
        material = trimesh.visual.material.PBRMaterial(
            baseColorTexture=Image.new("RGB", (3, 3), colour), baseColorFactor=(255, 0, 255, 255)
        )
        part.visual = trimesh.visual.TextureVisuals(np.full((8, 2), 0.5), material)
    trimesh.Scene(parts).export(tmp_path / "parts.glb")
    clatter.begin_dataset(clatter.DatasetDef(clatter.load_objects(tmp_path / "parts.glb")), tmp_path / "set")
    if textures == 1:
        assert (image(tmp_path / "set/models/obj_000001.png") == (255, 0, 0)).all()
    else:
        model = trimesh.load(tmp_path / "set/models/obj_000001.ply")
        assert (
            model.visual.vertex_colors[:, :3] == np.where(model.vertices[:, :1] < 50, (255, 0, 0), (0, 0, 255))
        ).all()
