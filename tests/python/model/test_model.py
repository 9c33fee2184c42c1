import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import dagstorm
from dagstorm import DataError, Graph, Model

GARDEN = Graph(
    ["rain", "hose", "wet", "growth", "mud"],
    [("rain", "wet"), ("hose", "wet"), ("wet", "growth"), ("rain", "mud")],
)


@pytest.fixture(scope="module")
def clinic():
    rng = np.random.default_rng(0)
    age, ward = rng.normal(50, 10, 4000), rng.choice(["north", "south", "east"], 4000)
    treated = rng.random(4000) < 1 / (1 + np.exp((50 - age) / 10))
    pressure = 100 + (age - 50) ** 2 / 20 - 8 * treated + 5 * (ward == "east") + rng.normal(0, 3, 4000)
    pain = pd.cut(pressure + rng.normal(0, 4, 4000), [0, 98, 106, 999], labels=["low", "some", "high"])
    table = pd.DataFrame(
        {
            "age": age,
            "ward": ward,
            "treated": np.where(treated, "yes", "no"),
            "pressure": pressure,
            "pain": pain,
        }
    )
    arrows = [
        ("age", "treated"),
        ("pressure", "pain"),
        *((name, "pressure") for name in ("age", "ward", "treated")),
    ]
    return table, Model.fit(table, Graph(table.columns, arrows))


def test_samples_have_the_labels_and_units_of_the_table(clinic):
    table, model = clinic
    drawn = model.sample(20_000)
    assert list(drawn) == list(table)
    assert drawn.equals(model.sample(20_000))
    assert drawn.pressure.describe()[1:3].tolist() == pytest.approx(
        table.pressure.describe()[1:3].tolist(), rel=0.05
    )
    for name in ("ward", "treated", "pain"):
        assert dict(drawn[name].value_counts(True)) == pytest.approx(
            dict(table[name].value_counts(True)), abs=0.02
        )


def test_setting_a_column_moves_only_what_follows_it(clinic):
    yes, no = (clinic[1].sample(5000, do={"treated": level}) for level in ("yes", "no"))
    assert (yes.treated == "yes").all()
    assert yes.age.equals(no.age)
    assert (yes.pressure - no.pressure).mean() == pytest.approx(-8, abs=0.4)


def test_the_likelihood_is_that_of_least_squares(garden):
    def family(child):
        return sm.OLS(garden[child], garden[list(GARDEN.parents(child))].assign(one=1.0)).fit().llf

    model = Model.fit(garden, GARDEN)
    assert model.graph == GARDEN
    assert model.log_likelihood(garden) == pytest.approx(sum(map(family, garden)))
    gappy = garden.assign(wet=garden.wet.mask(garden.index == 1))
    assert np.isnan(model.log_likelihood(gappy, by_row=True)).nonzero()[0].tolist() == [1]
    with pytest.raises(DataError, match="'wet' has a gap in row 2"):
        model.log_likelihood(gappy)


def test_a_prediction_uses_children_too(garden):
    model = Model.fit(garden, GARDEN)
    drawn = model.sample(100_000)
    new = garden.drop(columns="wet").set_axis(garden.index + 7)
    for used in (list(new), ["rain", "hose"]):
        best = sm.OLS(drawn.wet, sm.add_constant(drawn[used])).fit().predict(sm.add_constant(new[used]))
        pd.testing.assert_series_equal(model.predict(new[used], "wet"), best, atol=0.04, check_names=False)
    with pytest.raises(DataError, match="'hose'"):
        model.predict(new[["rain"]], "wet")


def test_labels_are_predicted_as_labels(clinic):
    table, model = clinic
    assert (model.predict(table, "treated") == table.treated).mean() > 0.88
    assert model.predict(table.head(3).assign(age=[40, None, 60]), "treated").isna().tolist() == [
        False,
        True,
        False,
    ]
    assert model.predict(table.head(0), "pressure").empty


def test_long_tails_stay_within_reason():
    rng = np.random.default_rng(0)
    wealth = np.exp(2 * rng.normal(size=3000))
    table = pd.DataFrame({"wealth": wealth, "income": np.exp(rng.normal(size=3000)) * wealth**0.5})
    drawn = dagstorm.discover(table).model.sample(50_000)
    assert (drawn.max() <= table.max()).all()
    assert stats.ks_2samp(drawn.income, table.income).statistic < 0.06


def test_a_count_with_few_values_keeps_them_and_its_effect():
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000)
    dose = np.digitize(z + rng.normal(size=3000), [-1, 0, 1])
    table = pd.DataFrame(
        {"z": z, "dose": dose, "ill": rng.random(3000) < np.array([0.1, 0.9, 0.2, 0.8])[dose]}
    )
    drawn = Model.fit(table, Graph(table.columns, [("z", "dose"), ("dose", "ill")])).sample(20_000)
    assert dict(drawn.groupby("dose").ill.mean()) == pytest.approx({0: 0.1, 1: 0.9, 2: 0.2, 3: 0.8}, abs=0.05)


def test_a_model_survives_every_way_of_saving(clinic, tmp_path):
    table = clinic[0]
    result = dagstorm.discover(table)
    result.save(tmp_path / "result.json")
    result.model.write(tmp_path / "model.json.gz")
    copies = dagstorm.load(tmp_path / "result.json").model, Model.read(tmp_path / "model.json.gz")
    for copy in (*copies, pickle.loads(pickle.dumps(result)).model, Model.fit(table, result)):
        assert copy.sample(50).equals(result.model.sample(50))
        assert copy.log_likelihood(table) == result.model.log_likelihood(table)


def test_simulate_draws_from_a_model():
    asia = dagstorm.network("asia")
    assert asia.sample(100, seed=3).equals(dagstorm.simulate("asia", 100, seed=3).table)
    assert dagstorm.simulate(asia, 100).graph == dagstorm.example("asia").graph
    every = pd.DataFrame(itertools.product(["yes", "no"], repeat=8), columns=asia.graph.nodes)
    assert np.exp(asia.log_likelihood(every, by_row=True)).sum() == pytest.approx(1)


@pytest.fixture
def written(tmp_path):
    """With names and labels that BIF cannot spell, and its own probability of dyspnoea among smokers."""
    table, graph = dagstorm.simulate("asia", 5000)
    table = table.assign(
        smoke=table.smoke == "yes",
        xray=table.xray.map({"yes": "very dark", "no": "1.5"}),
        bronc=table.bronc.map({"yes": -1, "no": 2}).astype(int),
    )
    model = Model.fit(table, graph)
    with pytest.warns(UserWarning, match="'very dark' as very_dark"):
        model.write(tmp_path / "asia.bif")
    assert Model.read(tmp_path / "asia.bif").graph == graph
    return str(tmp_path / "asia.bif"), (model.sample(100_000, do={"smoke": True}).dysp == "yes").mean()


def test_pgmpy_queries_the_bif(written):
    network = pytest.importorskip("pgmpy.readwrite").BIFReader(written[0]).get_model()
    inference = pytest.importorskip("pgmpy.inference").VariableElimination(network)
    answer = inference.query(["dysp"], {"smoke": "1"}, show_progress=False)
    assert answer.get_value(dysp="yes") == pytest.approx(written[1], abs=0.01)


def test_pyagrum_queries_the_bif(written):
    agrum = pytest.importorskip("pyagrum")
    answer = agrum.getPosterior(agrum.loadBN(written[0]), evs={"smoke": "1"}, target="dysp")
    assert answer[{"dysp": "yes"}] == pytest.approx(written[1], abs=0.01)


def test_bad_requests_are_named(clinic, tmp_path):
    table, model = clinic
    (tmp_path / "bad.json").write_text("[]")
    for attempt, message in [
        (lambda: model.sample(5, do={"treatd": "yes"}), "did you mean 'treated'"),
        (lambda: model.sample(5, do={"ward": "west"}), "'ward' has no level 'west'"),
        (lambda: model.sample(5, do={"age": "old"}), "'age' must be set to a finite number"),
        (lambda: model.log_likelihood(table.assign(ward="west")), "'ward' has 'west'"),
        (lambda: model.log_likelihood(table.assign(age=np.inf)), "'age' has"),
        (lambda: model.write(tmp_path / "model.bif"), "is continuous"),
        (lambda: model.write(tmp_path / "model.txt"), "must end in"),
        (lambda: Model.read(tmp_path / "bad.json"), "damaged"),
        (lambda: Model.fit(table.assign(age=1.0), model.graph), "'age' was set aside"),
    ]:
        with pytest.raises(DataError, match=message):
            attempt()
