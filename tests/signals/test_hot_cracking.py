"""The built-in study of hot cracking."""

import solvus


def test_the_demo_scores_both_networks_on_unseen_welds_and_on_shuffled_windows(cli, tmp_path):
    done = cli("demo", "hot-cracking", "--out", "demo")
    assert done.status == 0, done.err
    assert done.out.startswith("Simulated data") and '"power (W)" alone' in done.out
    table = done.out.partition("Accuracy per window")[2]
    for network in ("hand-set network", "genetically tuned network"):
        scores = table.partition(network)[2].splitlines()[0].split()
        assert len(scores) == 4 and float(scores[0]) > 75
    model = solvus.load("demo")
    assert model.feature_table.groupby("family").size().to_dict() == {"bands": 50, "lines": 50, "hits": 12}
    assert "cracked, no hit" in (tmp_path / "demo/report.html").read_text("utf-8")
    assert model.predict("demo/simulated-welds.csv")["verdict"][:2].tolist() == ["OK", "defective"]
