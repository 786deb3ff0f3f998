import pytest

from support.bad_replies import REPLIES, figures, play


@pytest.mark.nixpkgs
def test_bad_replies_end_complete_and_mostly_by_fixes_to_their_own_text(ollama_server, tmp_path):
    results = [play(path, ollama_server, tmp_path) for path in REPLIES]
    measured = figures(results)

    complete, bad = measured["complete"]
    assert bad >= 60
    assert complete >= 0.95 * bad, [result.name for result in results if not result.complete]
    mended, recognisable = measured["recognisable, complete with no salvage"]
    assert mended >= 0.7 * recognisable, [each.name for each in results if each.recognisable and not each.mended]
