"""The words around an ingredient that leave it the same drug, and those that do not."""

from collections.abc import Sequence

from mcn_lib.text.tokens import word_set

FORMS = word_set(
    """oral orally topical nasal ophthalmic otic vaginal rectal transdermal sublingual buccal intravenous
    intramuscular subcutaneous intrauterine inhalation systemic system viscous resin liposomal combination route iv
    im eye ear drop drops cream gel ointment lotion foam shampoo paste spray mist aerosol inhaler inhalers hfa
    nebulizer nebulization injection injections injectable injector auto autoinjector infusion syringe prefilled pen
    vial ampule cartridge kit implant insert device ring tablet tablets tab tabs pill pills caplet caplets capsule
    capsules cap caps softgel softgels gelcap gummy gummies lozenge lozenges film strip gum solution soln suspension
    syrup elixir liquid concentrate emulsion powder packet granules crystals sprinkle sprinkles suppository
    suppositories enema patch patches chewable dispersible disintegrating effervescent soluble enteric coated gastro
    resistant reconstituted recon extended delayed sustained controlled modified prolonged immediate slow release er
    xr xl sr cr dr ir la cd mr ec odt ds es hr hour biphasic multiphase metered dose doses pack pump non pf
    preservative free bulk extra maximum regular strength generic otc usp bp mg mcg ml iu unit units supplement
    supplements contraceptive contraceptives"""
)
METALS = word_set("sodium disodium potassium dipotassium calcium magnesium zinc")
SALTS = METALS | word_set(
    """hydrochloride dihydrochloride hcl hydrobromide hbr bromide chloride sulfate sulphate bisulfate phosphate
    diphosphate acetate diacetate citrate tartrate bitartrate succinate hemisuccinate fumarate hemifumarate maleate
    malate mesylate mesilate dimesylate besylate besilate tosylate oxalate lactate gluconate carbonate nitrate
    pamoate embonate napsylate mucate hyclate saccharate aspartate benzoate stearate palmitate decanoate enanthate
    cypionate undecanoate valerate propionate dipropionate butyrate furoate xinafoate etabonate acetonide axetil
    proxetil medoxomil cilexetil etexilate mofetil marboxil tromethamine trometamol meglumine erbumine arginine
    polistirex monohydrate dihydrate trihydrate hemihydrate anhydrous micronized macrocrystals"""
)
# The salts of these are different drugs: silver nitrate is not silver.
_BASES = METALS | word_set(
    "aluminum aluminium ammonium barium bismuth copper gallium iron selenium silver strontium"
)
# After a name, these tell of a further ingredient.
MIXTURES = word_set(
    "plus co comp compound duo d dm pm pe cf ac hc cold flu cough sinus congestion night nighttime multi"
)

_RELIEVERS = {"Acetaminophen", "Aspirin", "Ibuprofen", "Naproxen"}
_WITH_DECONGESTANT = {"Cetirizine", "Desloratadine", "Fexofenadine", "Guaifenesin", "Loratadine"}
# Each ending with what it adds, and the drugs after which it means that.
_ENDINGS = {
    "pm": ("Diphenhydramine", _RELIEVERS),
    "d": ("Pseudoephedrine", _WITH_DECONGESTANT),
    "dm": ("Dextromethorphan", {"Guaifenesin", "Promethazine"}),
    "hc": ("Hydrocortisone", {"Ciprofloxacin", "Clotrimazole", "Lidocaine", "Pramoxine"}),
}
_WITH_THIAZIDE = ("pril", "sartan", "olol", "kiren", "Triamterene", "Amiloride", "Spironolactone")


def added_by(ending: str, drug: str) -> str | None:
    if ending in ("hct", "hctz"):
        return "Hydrochlorothiazide" if drug.endswith(_WITH_THIAZIDE) else None
    added, drugs = _ENDINGS.get(ending, (None, ()))
    return added if drug in drugs else None


def are_relievers(drugs: set[str]) -> bool:
    return drugs <= _RELIEVERS


def without_salts(spelled: Sequence[str]) -> list[str]:
    kept = list(spelled)
    while len(kept) > 1 and kept[-1] in SALTS and not (len(kept) == 2 and kept[0] in _BASES):
        kept.pop()
    return kept


def is_filler(word: str) -> bool:
    return word in FORMS or word[0].isdigit()
