import matplotlib
import pytest
from PIL import Image

from derive.errors import InputError
from derive.render.figures import save_figure
from derive.steps import Contours, Figure, Panel, Series, phrase
from derive.terms import Sym

LAYERS = (
    Contours((0, 1), (0, 1), ((0, 1), (1, 2))),
    Series("points", ((0, 0), (1, 1)), "_자료 $5", marks=(Sym("x_0"),)),
    Series("segments", ((0, 0), (0, 1)), phrase("document.false", reason=Sym(r"\beta_0")), accent=2),
)
FIGURE = Figure("sample", None, (Panel(LAYERS, "몸무게 (kg)", r"\frac{$a$"),))


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf"])
def test_korean_labels_have_every_glyph_and_the_bytes_repeat(tmp_path, suffix):
    path = save_figure(FIGURE, tmp_path / f"fit{suffix}", lang="ko")
    first = path.read_bytes()
    with matplotlib.rc_context({"axes.facecolor": "red", "text.usetex": True}):
        assert save_figure(FIGURE, path, lang="ko").read_bytes() == first


def test_a_stamped_png_is_sound(tmp_path):
    with Image.open(save_figure(FIGURE, tmp_path / "fit.png")) as image:
        image.verify()


def test_other_kinds_of_picture_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.svg, \.pdf or \.png"):
        save_figure(FIGURE, tmp_path / "fit.bmp")
