import pickle
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcn_lib.errors import InputError
from mcn_lib.reporting.drugs import DrugNames, DrugSettings, load_drug_names
from mcn_lib.reporting.drugs.entries import name_key
from mcn_lib.reporting.drugs.shipped import shipped_entries, shipped_rows
from mcn_lib.text.tokens import tokenize


@pytest.fixture(scope="module")
def names():
    return load_drug_names(DrugSettings())


def in_text(names, text):
    return [named.drug for named in names.in_text(tokenize(text))]


@pytest.mark.parametrize(
    ("name", "drug", "how"),
    [
        ("Nexplanon", "Etonogestrel", "shipped list"),
        ("Vicodin ES", "Acetaminophen + Hydrocodone", "shipped list"),
        ("balziva", "Ethinyl Estradiol + Norethindrone", "shipped list"),
        ("Norethisterone/ethinylestradiol", "Ethinyl Estradiol + Norethindrone", "shipped list"),
        ("lotensin hct", "Benazepril + Hydrochlorothiazide", "shipped list"),
        ("Exforge HCT", "Amlodipine + Hydrochlorothiazide + Valsartan", "shipped list"),
        ("Advil PM", "Diphenhydramine + Ibuprofen", "shipped list"),
        ("Zyrtec-D 12 Hour", "Cetirizine + Pseudoephedrine", "shipped list"),
        ("Mucinex DM", "Dextromethorphan + Guaifenesin", "shipped list"),
        ("Tylenol #3", "Acetaminophen + Codeine", "shipped list"),
        ("Advil Cold & Sinus", "Ibuprofen + Pseudoephedrine", "shipped list"),
        ("Tylenol Cold & Flu caplets", "Tylenol Cold And Flu", "as given"),
        ("aspirin plus caffeine", "Aspirin + Caffeine", "shipped list"),
        ("Lisinopril and zorvaxeline", "Lisinopril + Zorvaxeline", "as given"),
        ("atorvastatin calcium 20mg tablet, film coated", "Atorvastatin", "shipped list"),
        ("Lithium carbonate ER", "Lithium", "shipped list"),
        ("Divalproex sodium", "Valproic Acid", "shipped list"),
        ("hydrocortisone acetate-pramoxine", "Hydrocortisone + Pramoxine", "library"),
        ("omeprazole-sodium bicarbonate", "Omeprazole + Sodium Bicarbonate", "shipped list"),
        ("Silver nitrate", "Silver Nitrate", "library"),
        ("Synthroid® 50mcg", "Levothyroxine", "shipped list"),
        ("basaglar-kwikpen-u-100-insulin-pen", "Insulin Glargine", "shipped list"),
        ("Iron", "Iron", "shipped list"),
        ("Iron Maiden", "Iron Maiden", "as given"),
        ("Tarceva", "Erlotinib", "library"),
        ("Lexipro 10 mg", "Escitalopram", "spelling"),
        ("Zorvax 7 HCl", "Zorvax 7", "as given"),
        ("Zorvax tablet, extended release 24 hr", "Zorvax", "as given"),
        ("N/A", None, "no drug"),
    ],
)
def test_a_name_in_the_column_resolves(names, name, drug, how):
    assert names.resolve(name) == (drug, how)


@pytest.mark.parametrize(
    ("text", "drugs"),
    [
        ("Milk protein gives me bloating.", []),
        ("I work at Bayer and the commute gives me headaches.", []),
        ("Coffee and alcohol give me headaches.", []),
        ("My iron is low and I have fatigue.", []),
        ("My plan B is to ask Ella about birth control pills or generics.", []),
        ("My insulin levels and vitamin D are fine.", []),
        ("Acetylsalicylic acid gave me heartburn.", ["Aspirin"]),
        ("Yaz gave me migraines.", ["Drospirenone + Ethinyl Estradiol"]),
        ("Plan B gave me cramps and nausea.", ["Levonorgestrel"]),
        ("I take iron, zinc and Zoloft.", ["Iron", "Zinc", "Sertraline"]),
        ("Mounjaro's worse than lantus insulin", ["Tirzepatide", "Insulin Glargine"]),
        ("Tylenol PM or Tylenol 3 times a day", ["Acetaminophen + Diphenhydramine", "Acetaminophen"]),
        ("hydrocodone/APAP, then tylenol #3", ["Acetaminophen + Hydrocodone", "Acetaminophen + Codeine"]),
        ("Tylenol/Advil or Zoloft/Prozac", ["Acetaminophen", "Ibuprofen", "Sertraline", "Fluoxetine"]),
        ("lexipro, zanax, trazadone or asprin", ["Escitalopram", "Alprazolam", "Trazodone", "Aspirin"]),
        ("benicor hct", ["Hydrochlorothiazide + Olmesartan"]),
    ],
)
def test_text_names_these_drugs(names, text, drugs):
    assert in_text(names, text) == drugs


def test_a_spelling_is_not_guessed_where_the_word_could_be_something_else(names):
    assert in_text(names, "lyrical ambient concerto alergy prolactin") == []
    assert in_text(names, "prednisolone, citalopram") == ["Prednisolone", "Citalopram"]
    assert in_text(names, "dulaxetine") == ["Duloxetine"]
    assert in_text(DrugNames({"dulexetine": "zorvax"}), "dulaxetine") == []
    assert in_text(DrugNames({"dulaxetine": None}), "dulaxetine") == []


def test_each_name_comes_with_how_it_was_resolved():
    names = DrugNames({"Happy Tabs": "advil + zorvax", "lithium": None})
    tokens = tokenize("Happy tabs, lithium, Yaz, Tarceva and sertaline")
    assert [(span.phrase(tokens), found.how) for span, found in names.resolve_text(tokens)] == [
        ("happy tabs", "own list"),
        ("yaz", "shipped list"),
        ("tarceva", "library"),
        ("sertaline", "spelling"),
    ]
    assert names.resolve_column("happy tabs 5 mg; Lithium") == [
        ("happy tabs 5 mg", ("Ibuprofen + Zorvax", "own list")),
        ("Lithium", (None, "own list")),
    ]


def test_the_shipped_list_gives_a_name_one_meaning_and_an_ingredient_one_name():
    rows = shipped_rows()
    others = Counter(name.lstrip("?!") for _, brands in rows for name in brands)
    assert [name for name, times in others.items() if times > 1] == []
    assert {name_key(part) for parts, _ in rows for part in parts} & others.keys() == set()


def test_every_drug_resolves_to_itself(names):
    drugs = {entry.drug for entry in shipped_entries().values()}
    assert [drug for drug in drugs if names.of_name(drug) != drug] == []


def test_a_worker_needs_only_the_pickle():
    packed = pickle.dumps(DrugNames({"zorvax": "sertraline"}))
    assert len(packed) < 1_000_000
    worker = (
        "import pickle, sys; names = pickle.load(sys.stdin.buffer);"
        "from mcn_lib.reporting.drugs.library import library_entries;"
        "print(names.of_column('zorvax; lexipro; tarceva'), library_entries.cache_info().misses)"
    )
    done = subprocess.run([sys.executable, "-c", worker], input=packed, capture_output=True, check=True)
    assert done.stdout.decode().strip() == "['Erlotinib', 'Escitalopram', 'Sertraline'] 0"


pieces = st.sampled_from(
    ["tylenol", "pm", "3", "#", "/", "and", "(", ")", "sodium", "take", "iron", "5mg", "lexipro", "'", "é"]
)


@given(st.lists(pieces | st.text(max_size=6)).map(" ".join))
def test_any_text_gives_ordered_spans_and_named_drugs(names, text):
    tokens = tokenize(text)
    edges = [0, *(edge for named in names.in_text(tokens) for edge in named.span), len(tokens)]
    assert edges == sorted(edges)
    assert all(drug.strip() for drug in names.of_column(text))


PACK = "{21 (zorvaxeline 3 MG / ethinyl estradiol 0.02 MG Oral Tablet) / 7 (inert ingredients 1 MG Oral Tablet) }"
TERMS = [
    ("IN", "Ingredient", "zorvaxeline"),
    ("IN", "Ingredient", "valproate"),
    ("BN", "Brand Name", "Quelvora"),
    ("PIN", "Precise Ingredient", "zorvaxeline edisylate"),
    ("BN", "Brand Name", "Good Night"),
    ("BN", "Brand Name", "Yaz"),
    ("BPCK", "Branded Pack", f"{PACK} Pack [Mirabex 28 Day]"),
    (
        "SBD",
        "Branded Drug",
        "Abuse-Deterrent 24 HR zorvaxeline edisylate 5 MG / caffeine 2 MG Tablet [Zorcaf]",
    ),
]
LINKS = [(0, 2, "tradename_of"), (2, 1, "has_tradename"), (0, 3, "form_of"), (0, 4, "tradename_of")]
LINKS += [(0, 5, "tradename_of")]
IN_OMOP = {"tradename_of": "Brand name of", "has_tradename": "Has brand name", "form_of": "Form of"}


def write_release(folder, kind):
    folder.mkdir(parents=True)
    if kind == "omop":
        concepts = ["concept_id\tconcept_name\tvocabulary_id\tconcept_class_id"]
        concepts += [f"{i}\t{name}\tRxNorm\t{class_}" for i, (_, class_, name) in enumerate(TERMS)]
        concepts += ["99\tElsewherol\tSNOMED\tIngredient"]
        links = ["concept_id_1\tconcept_id_2\trelationship_id\tinvalid_reason", "4\t1\tBrand name of\tD"]
        links += [f"{second}\t{first}\t{IN_OMOP[label]}\t" for first, second, label in LINKS]
        files = {"CONCEPT.csv": concepts, "CONCEPT_RELATIONSHIP.csv": links}
    else:
        id_ = ("C{:07}" if kind == "MR" else "{}").format
        atoms = [
            f"{id_(i)}|ENG||||||||||RXNORM|{tty}|1|{name}||N||" for i, (tty, _, name) in enumerate(TERMS)
        ]
        atoms += [f"{id_(99)}|ENG||||||||||MSH|IN|1|Elsewherol||N||"]
        links = [f"{id_(a)}||CUI|RN|{id_(b)}||CUI|{label}|1||RXNORM||||N||" for a, b, label in LINKS]
        files = {f"{kind}CONSO.RRF": atoms, f"{kind}REL.RRF": links}
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n")
    return str(folder)


@pytest.mark.parametrize("kind", ["RXN", "MR", "omop"])
def test_names_come_from_the_users_rxnorm(tmp_path, kind):
    release = write_release(tmp_path / "release", kind)
    names = load_drug_names(DrugSettings(rxnorm=release, drug_names={"qv": "Quelvora"}))
    assert names.resolve("Quelvora 5 mg") == ("Valproic Acid + Zorvaxeline", "RxNorm")
    assert names.resolve("qv") == ("Valproic Acid + Zorvaxeline", "own list")
    assert names.resolve("Mirabex") == ("Ethinyl Estradiol + Zorvaxeline", "RxNorm")
    assert names.resolve("Zorcaf") == ("Caffeine + Zorvaxeline", "RxNorm")
    assert names.of_column("Zorvaxeline edisylate; Good Night; Yaz") == ["Zorvaxeline"]
    assert names.resolve("Elsewherol").how == "as given"
    assert in_text(names, "A good night on zorvaxeline") == ["Zorvaxeline"]


def test_the_full_release_is_read_from_its_zip(tmp_path):
    write_release(tmp_path / "full" / "rrf", "RXN")
    subset = write_release(tmp_path / "full" / "prescribe" / "rrf", "RXN")
    for release in (shutil.make_archive(tmp_path / "rxnorm", "zip", tmp_path / "full"), subset):
        assert load_drug_names(DrugSettings(rxnorm=release)).resolve("Quelvora").how == "RxNorm"


def test_a_release_without_rxnorm_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"report\.rxnorm.*has no RXNCONSO"):
        load_drug_names(DrugSettings(rxnorm=str(tmp_path)))
    release = write_release(tmp_path / "umls", "MR")
    atoms = tmp_path / "umls" / "MRCONSO.RRF"
    atoms.write_text(atoms.read_text().replace("RXNORM", "MSH"))
    with pytest.raises(InputError, match="holds no ingredient or brand of RxNorm"):
        load_drug_names(DrugSettings(rxnorm=release))
