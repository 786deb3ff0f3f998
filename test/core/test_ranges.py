import pytest

from autodev.detect import ranges


@pytest.mark.parametrize(
    ("grammar", "text", "inside", "outside"),
    [
        (ranges.pep440, ">=3.11,<4", "3.11 3.14.2", "3.10.9 4.0"),
        (ranges.pep440, "~=3.12", "3.12 3.14", "3.11 4.0"),
        (ranges.pep440, "~=3.12.1", "3.12.9", "3.12.0 3.13"),
        (ranges.pep440, ">=3.9,!=3.10.*", "3.9 3.11", "3.10.4"),
        (ranges.npm, "^18 || >=20.1", "18.4 20.1 24", "19.0 20.0"),
        (ranges.npm, "20.x", "20.9", "21"),
        (ranges.npm, ">= v18.0.0 <23", "22.9", "17 23.0"),
        (ranges.comparisons, "~> 1.4", "1.4 1.19", "1.3 2.0"),
        (ranges.comparisons, "~> 1.4.2", "1.4.9", "1.5"),
        (ranges.comparisons, "^8.1 || ~7.4", "7.4 8.4", "8.0 9.0"),
        (ranges.intervals, "[17,22)", "17 21.0.2", "11 22"),
        (ranges.intervals, "17", "17 25", "11"),
    ],
)
def test_each_grammar_gives_its_own_meaning(grammar, text, inside, outside):
    constraint = grammar(text)
    assert [version for version in f"{inside} {outside}".split() if constraint.allows(version)] == inside.split()


@pytest.mark.parametrize("grammar", [ranges.pep440, ranges.npm, ranges.comparisons, ranges.intervals])
@pytest.mark.parametrize("text", ["", "latest", "${version}"])
def test_what_is_not_a_range_gives_none(grammar, text):
    assert grammar(text) is None


def test_only_an_exact_version_is_a_pin():
    assert (ranges.npm("20.11.1").pin, ranges.npm(">=20").pin, ranges.pep440("==3.12.*").pin) == (
        (20, 11, 1),
        (),
        (3, 12),
    )


@pytest.mark.parametrize("grammar", [ranges.pep440, ranges.npm, ranges.comparisons, ranges.intervals])
@pytest.mark.parametrize("text", ["٣", ">=３", "==" + "9" * 5000, "9" * 19, "(" * 100_000])  # noqa: RUF001
def test_odd_digits_and_lengths_neither_raise_nor_hang(grammar, text):
    assert grammar(text) is None
