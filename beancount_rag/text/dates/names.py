"""The names of months, weekdays, seasons and ordinals, as lexicon entries."""

from __future__ import annotations

from babel.dates import get_day_names, get_month_names

_LOCALES = ("en", "de", "fr", "es", "fa")
_OTHER_MONTH_NAMES = (
    "jan, janv, jän, jänner, ene, ژانویه ی",
    "feb, febr, fév, févr, فبریه",
    "mar, mär, mrz, maerz, مارچ",
    "apr, avr, abr, آپریل, اپریل",
    "می",
    "jun, جون, ژوین",
    "jul, juil, جولای, ژوییه",
    "aug, ago, agust, augest, آگوست, اگوست",
    "sep, sept, setiembre",
    "oct, okt",
    "nov",
    "dec, dez, déc, dic",
)
_JALALI_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
_ENGLISH_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh
twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_PERSIAN_ORDINALS = """اول دوم سوم چهارم پنجم ششم هفتم هشتم نهم دهم یازدهم دوازدهم سیزدهم چهاردهم
پانزدهم شانزدهم هفدهم هجدهم نوزدهم بیستم"""
_GERMAN_ORDINALS = """fünf sechs sieb ach neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn
siebzehn achtzehn neunzehn zwanzigs einundzwanzigs zweiundzwanzigs dreiundzwanzigs vierundzwanzigs
fünfundzwanzigs sechsundzwanzigs siebenundzwanzigs achtundzwanzigs neunundzwanzigs dreißigs
einunddreißigs"""  # from the fifth
_OTHER_ORDINALS = (
    """erste, ersten, erstes, erster, premier, première, premiers, premières, primer, primero,
    primera, primeros, primeras, نخست""",
    "zweite, zweiten, zweites, zweiter, deuxième, seconde, segundo, segunda",
    "dritte, dritten, drittes, dritter, troisième, tercer, tercero, tercera",
    "vierte, vierten, viertes, vierter, quatrième, cuarto, cuarta",
)


def _months() -> dict[str, str]:
    entries = {}
    for month, others in enumerate(_OTHER_MONTH_NAMES, 1):
        names = {get_month_names("wide", "stand-alone", locale)[month] for locale in _LOCALES}
        entries[f"month:{month}"] = ",".join([*sorted(names), others])
    for month, name in enumerate(_JALALI_MONTHS.split(), 1):
        entries[f"jalali_month:{month}"] = f"{name}, {name} ماه, {name}ماه"
    return entries


def _weekdays() -> dict[str, str]:
    entries = {}
    for day, han in enumerate(("一", "二", "三", "四", "五", "六", "日天")):
        names = [get_day_names("wide", "stand-alone", locale)[day] for locale in _LOCALES]
        names += [name.replace("شنبه", " شنبه") for name in names]
        names += [week + char for week in ("周", "星期", "礼拜") for char in han]
        entries[f"weekday:{day}"] = ",".join(names).replace("\u200c", " ")
    return entries


def _ordinals() -> dict[str, str]:
    english, persian = _ENGLISH_ORDINALS.split(), _PERSIAN_ORDINALS.split()
    names = [f"{one},{other}" for one, other in zip(english, persian, strict=True)]
    for at in range(9):
        names.append(f"twenty {english[at]}, twenty-{english[at]}, بیست و {persian[at]}")
    names += ["thirtieth, سی ام", "thirty first, thirty-first, سی و یکم"]
    names[20] += ", بیست و یکم"
    for at, others in enumerate(_OTHER_ORDINALS):
        names[at] += f",{others}"
    for at, stem in enumerate(_GERMAN_ORDINALS.split(), 4):
        names[at] += f",{stem}te,{stem}ten,{stem}ter"
    return {f"ordinal:{number}": spellings for number, spellings in enumerate(names, 1)}


NAMES = {
    **_months(),
    **_weekdays(),
    **_ordinals(),
    "short_month": "jan, feb, mar, apr, jun, jul, aug, sep, sept, oct, okt, nov, dec, dez",
    # Also a verb, a thing or a person: these need more evidence to be a month.
    "homonym": "may, mar, ene, abr, dic, مه, می, جون, تیر, مهر, دی, آذر, بهمن",
    "homonym_in_english": "mars, mayo, julio, mai, avril",
    "homonym_elsewhere": "sept",
    # By the month in which the season starts.
    "season:3": "spring, frühling, frühjahr, fruehling, printemps, primavera, 春天, 春季, بهار",
    "season:6": "summer, sommer, été, verano, 夏天, 夏季, تابستان, تابستون",
    "season:9": "autumn, fall, herbst, automne, otoño, 秋天, 秋季, پاییز, پائیز",
    "season:12": "winter, hiver, invierno, 冬天, 冬季, زمستان, زمستون",
    "also_verb": "fall, été",
}
