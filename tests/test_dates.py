"""The date reader, against model-written phrases and generated text."""

from __future__ import annotations

from datetime import date, timedelta
from itertools import pairwise

import pytest
from fava.util.date import FiscalYearEnd, parse_date
from hypothesis import given, settings
from hypothesis import strategies as st

from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.dates.vocabulary import LEXICON
from beancount_rag.text.normalise import normalise
from beancount_rag.text.periods import Period

TODAY = date(2025, 8, 20)  # a Wednesday
FISCAL_YEAR_END = (6, 30)


def period(written: str) -> Period:
    """A period in Fava's notation, or two of them around "..", either of which may be absent."""
    left, dots, right = written.partition("..")
    first, after = parse_date(left)[0], parse_date(right if dots else left)[1]
    return Period(first, after and after - timedelta(days=1))


def read(text: str, today: date = TODAY, default_year: int | None = None) -> list[DateMention]:
    return find_dates(normalise(text), today, FISCAL_YEAR_END, default_year)


def rows(table: str) -> list[tuple[str, str]]:
    """Each line is `expected = phrase | phrase`."""
    lines = (line.partition(" = ") for line in table.strip().splitlines())
    return [(text, expected) for expected, _, texts in lines for text in texts.split(" | ")]


WHOLE_PHRASES = """
2025-08-20 = today | heute | aujourd’hui | hoy | 今天 | امروز
2025-08-19 = yesterday | gestern | hier | ayer | 昨天 | دیروز | Tuesday this week
2025-08-15 = last Friday | on Friday | letzten Freitag | vendredi dernier | 上週五
2025-08-16..2025-08-17 = last weekend | this past weekend | el fin de semana pasado
2025-W33 = last week | letzte Woche | la semaine dernière | 上周 | هفته‌ی گذشته
2025-08 = this month | diesen Monat | ce mois-ci | este mes | 這個月 | این ماه
2025-07 = last month | LAST MONTH's | letzten Monat | le mois dernier | el mes pasado
2025-07 = 上个月 | ماه گذشته | lsat mnoth
2025-Q2 = last quarter | 上季度 | last fiscal quarter
2025-Q4 = next quarter
2024 = last year | lsat yaer | im letzten Jahr | l'an dernier | l'annee derniere | 去年 | پارسال
2024 = in 2024 | for the year 2024 | over 2024 | 二〇二四年 | 民國113年 | در سال ۲۰۲۴ | ２０２４年
2023 = the year before last | 前年 | vor zwei Jahren | il y a deux ans | 2 years ago
2025-01..2025-08-20 = ytd | so far this year | this year so far | 今年到目前为止 | 2025 YTD
2024-01..2024-08-20 = ytd last year | 2024 ytd
2025-08..2025-08-20 = mtd
2025-07..2025-08-20 = qtd
2025-05-23..2025-08-20 = past 90 days | in the last ninety days | 最近90天
2025-05-21..2025-08-20 = last 3 months | in den letzten drei Monaten | les 3 derniers mois
2025-05-21..2025-08-20 = los últimos tres meses | 过去三个月 | ۳ ماه گذشته | seit 3 Monaten
2024-08-21..2025-08-20 = the past year | over the last 12 months
2023..2024 = last 2 calendar years | 2023-2024 | from 2023 to 2024 | between 2023 and 2024
2025-05 = 3 months ago | hace tres meses | 三个月前 | سه ماه پیش | during the month of May
2025-03 = March | last March | this past March | im März | en mars dernier | 3月份
2024-08 = last August
2024-12 = December | 十二月 | decmber
2025-02 = febuary
2024-03 = March last year | March of 2024 | mar '24 | 2024-03 | 03/2024 | last year in March
2024-03 = März letzten Jahres | marzo del año pasado | 去年三月 | 24年3月 | در مارس ۲۰۲۴
2024-Q3 = 3Q24 | 2024-Q3 | Q3'24 | third quarter of last year | le T3 2024 | 2024年第三季度
2024-Q3 = Q1 FY2025 | FY2025-Q1 | سه ماهه سوم ۲۰۲۴ | im 3. Quartal 2024
2024-Q3 = 3rd quarter of 2024 | 3e trimestre 2024
2024-Q4 = the last quarter of 2024 | Q4 | quater 4
2024-Q1 = Jan-Mar 2024 | 2024年前三个月 | de enero a marzo de 2024 | 2024年1-3月
2024-Q1 = first three months of 2024 | 2024-01-01 to 2024-03-31 | de janvier à mars 2024
2025-01..2025-06 = H1 | 上半年 | from January to June 2025
2024-01..2024-06 = first half of 2024 | 1H24 | im 1. Halbjahr 2024
2025-03-01..2025-03-07 = first week of March
2025-W10 = the week of March 8 | 2025-W10
2024-06..2024-08 = last summer | summer 2024 | l'été dernier | 去年夏天
2023-12..2024-02 = winter 2023/24
2023-07..2024-06 = FY2024 | FY24 | fiscal 2024 | FY2023/24 | 2024财年
2023-07..2024-06 = the 12 months ending June 2024 | year ended 30 June 2024
2024-07..2025-06 = last tax year | last financial year
2023-12-31 = dec 31 2023 | 31.12.2023 | 12/31/2023 | 31-Dec-2023 | the last day of 2023
2024-12-31 = 31st of December | 去年12月31日
2025-03-05 = le 5 mars | 5. März | am 5.3. | el cinco de marzo | 3月5日 | March 5th
2024-03-05 = 2024年3月5日 | 2024-03-05 | el 5 de marzo de 2024 | Tuesday, March 5, 2024
2025-04-13 = 13/04 | 13/04/2025
2025-04-03 = 03.04.2025
2025-07-15 = the 15th of last month | 上个月15号
2025-06.. = since June | seit Juni | depuis juin | desde junio | 6月以来 | از ژوئن
2025-07.. = after June | from July onwards | 从7月开始
2024.. = since the start of 2024 | 2023年以后
2025.. = depuis le début de l'année | از ابتدای سال
..2023 = before 2024 | as of dec 31 2023 | at the end of 2023 | year end 2023 | 2023年底
..2023 = Ende 2023 | fin 2023 | a finales de 2023 | تا پایان ۲۰۲۳ | through 2023 | zum 31.12.2023
..2024-01-01 = start of 2024
2025-05-03..2025-05-10 = between 3 and 10 May | May 3-10 | vom 3. bis 10. Mai | du 3 au 10 mai
2025-05-03..2025-05-10 = del 3 al 10 de mayo | 5月3日到10日
2023-11..2024-02 = Nov 2023 to Feb 2024 | Nov to Feb 2024 | from Nov 2023 to Feb
2025-03..2025-05 = 3月到5月 | von März bis Mai | entre mars et mai | از مارس تا مه
2025-04..2025-05 = after March but before June
2024-03-20..2025-03-20 = سال ۱۴۰۳
2024-04-03 = ۱۴۰۳/۰۱/۱۵ | ۱۵ فروردین ۱۴۰۳
2024-03-20..2024-06-20 = از فروردین تا خرداد ۱۴۰۳ | بهار ۱۴۰۳
2024 = calendar 2024 | full year 2024 | l'année civile 2024 | Kalenderjahr 2024 | año natural 2024
2024 = 2024年全年 | سال میلادی ۲۰۲۴ | 113年度 | '24 | in 24 | the 2024 calendar year
2024 = twenty twenty four | im Jahr zweitausendvierundzwanzig | en deux mille vingt-quatre
2024 = en dos mil veinticuatro | the year just ended | most recently completed year
2024 = l'année écoulée | سالی که گذشت
2023-07..2024-06 = tax year 2023/24 | 2023-24 year | 23/24 tax year | 2023 to 2024 tax year
2023-07..2024-06 = Geschäftsjahr 2023/24 | exercice 2023-2024 | 2023/24财年 | academic year 2023-24
2023-07..2024-06 = fiscal year ended June 30, 2024 | fiscal year that ended June 30 2024
2023-07..2024-06 = year ending 6/30/2024 | year to 30 June 2024 | financial year ending 2024
2023-07..2024-06 = exercice clos le 30 juin 2024 | ejercicio cerrado el 30 de junio de 2024
2023-07..2024-06 = Geschäftsjahr zum 30.06.2024 | 截至2024年6月的财年 | سال مالی منتهی به ژوئن ۲۰۲۴
2024-07..2025-06 = last full financial year | past fiscal year | tax year that's just ended
2024-07..2025-06 = dernier exercice | l'exercice clos | el último ejercicio | letztes Steuerjahr
2024-07..2025-06 = last school year | 上学年 | 上个纳税年度 | سال مالیاتی گذشته
2025-07..2026-06 = this tax year | current academic year | dieses Schuljahr | este año escolar
2023-07..2025-06 = last two financial years | les deux derniers exercices | 过去两个财年
2023-07..2025-06 = die letzten zwei Geschäftsjahre | los dos últimos ejercicios | دو سال مالی گذشته
..2024-06 = fiscal year end 2024 | FY24 end | cierre del ejercicio 2024 | Bilanzstichtag 2024
..2024 = last year end
2024-Q3 = September 2024 quarter | September quarter 2024 | quarter to September 2024
2024-Q4 = December quarter | October to December quarter
2023-10..2024-09 = twelve months to September 2024 | zwölf Monate bis September 2024
2023-10..2024-09 = douze mois jusqu'en septembre 2024 | doce meses hasta septiembre de 2024
2023-10..2024-09 = 截至2024年9月的十二个月 | دوازده ماه منتهی به سپتامبر ۲۰۲۴
2024-10 = 2024, october
2024-08 = this month last year
2024-06-14 = June 14, last year | June 14 last year
2024-08-20 = a year ago today
2024-03-15..2024-04-30 = between March 15 and April 30 last year
2024-03-01..2024-04-15 = zwischen dem ersten März und dem fünfzehnten April 2024
2024-09-20..2024-10-06 = sept 20 to oct 6 2024
2024-11-16..2024-11-30 = la segunda quincena de noviembre
2024-06..2024-08 = the summer months of 2024
2025-01..2025-08-20 = the year so far | 本年累计
2023.. = 2023年来
2025-08-03 = on the 3rd | am 3. | le 3 | el día 3 | 3号
2025-07-28.. = since the 28th
2025-08-01..2025-08-07 = from the 1st to the 7th
2024-08-21..2025-08-20 = trailing twelve | rolling twelve months
2024-12-24 = Christmas Eve 2024 | on Christmas Eve | an Heiligabend | en Nochebuena | 去年平安夜
2023-12-31 = New Year's Eve 2023 | Silvester 2023 | la Saint-Sylvestre 2023
2024-11-29 = black friday 2024 | on Black Friday | last Black Friday
2024-11-28 = Thanksgiving 2024 | at Thanksgiving
2024-11-29..2024-12-01 = over Black Friday weekend
2024-W48 = Thanksgiving week 2024 | the week of Thanksgiving
2024-12-18..2024-12-24 = the week before Christmas
2024-11-28..2024-12-25 = between Thanksgiving and Christmas
2024-10-01..2024-10-07 = 国庆期间
2025-04-20.. = since Easter | seit Ostern | depuis Pâques | desde Pascua | 复活节以来
2024-09-02.. = since Labor Day
2023-12-25.. = since Christmas 2023
"""

SENTENCES = """
2024-03 2024-04 = March vs April 2024 | 2024年3月和4月 | March/April 2024
2023-01 2023-02 2023-03 = Jan, Feb or March 2023
2025-03 2024-03 = March compared with March 2024
2025-03 2025-02 = compare March to February
2024 2023 = from 2024 to 2023 | 2024,2023
2025 2024 = this year vs last | 今年比去年
2023-Q1 2024-Q1 = Q1 2023 vs 2024
2024-Q1 2024-Q2 = first and second quarter of 2024 | Jan-Mar vs Apr-Jun 2024
2023 2023-03 = In 2023, how much did I spend in March?
2025-05 = what about may? | in may I spent what | May expenses | Ausgaben Mai
2025-03 = top 5 March expenses | in March 20 dollars went where | 3月前5笔
2025-07 = go through last month's bills | 我上个月花了多少
2024 = did spending fall last year | 2024年前五大支出 | بیشتر از پارسال | 去年每个月
2024 = Deutsche Post 2024 | Ausgaben des letzten Jahres | im Vergleich zum Vorjahr
2025-W33 = I spent 20 last week
2025-07 = top 5 last month
2024 = end of month balance in 2024
2024-03 = last year's March
..2019 = $50 a month before 2020
2023 2024 2025 = 2023, 2024 and 2025
2024 = Christmas gifts 2024 | Christmas 2024 gifts | what did I spend on Christmas last year
2025-03 = rent for March paid on the 3rd
2025-08-03 = coffee on the 3rd
2025-08-20..2025-09-02 = bills due within 14 days
2025-06 = $50 a month to June
"""

NO_DATE = """may I see it | this may be wrong | per month | by quarter | monthly | month by month
each year | a month | which month | in the month I bought the car | last time | my last bill
the month of the move | the month before the move | in the last month of my lease | every March
每个月 | 哪个月 | 目前年度 | 一年花多少
$2024 | 2000 euros | over 2000 | up to 2000 | 2,024.50 | 137.80
between 1000 and 2000 | paid 2019 for it | #trip-rome-2024 | ^inv-2024-001 | invoice 2025-015
401k | N26 | a3f2024b | report-2024-03.pdf | top 10 | last 5 transactions | long ago | Mars bars
winter tires | is this an expense | 1/2 of rent | H2O | all time | ever | now | so far | to date
mes dernières dépenses | combien a été dépensé | sept euros | was habe ich hier gekauft
چقدر خرج می‌کنم | Black Friday | Christmas gifts | what did I spend on Christmas | for Christmas
in Easter eggs | at Easter Island | paid by Noel | after Noel left | 圣诞节礼物
Geschenke für Ostern | pagué a Pascua | gasté en ejercicio | parking on 5th | el 20 en efectivo
on the 3rd and 4th floor | by fiscal year
Geld von Silvester | every Christmas | the year-end bonus | 年底奖金 | each year end
on the 3rd floor | on the 1st of every month | the 3rd largest | le 3 pièces | 3号线 | in 24 hours
paid within 30 days | rolling 12 month average | twenty five | two thousand and ten dollars
school year supplies | my calendar | primera quincena"""


@pytest.mark.parametrize(("text", "expected"), rows(WHOLE_PHRASES))
def test_a_phrase_is_one_certain_period(text: str, expected: str) -> None:
    [found] = read(text)
    assert (found.period, found.alternatives) == (period(expected), ())
    assert (found.start, found.end) == (0, len(normalise(text)))


@pytest.mark.parametrize(("text", "expected"), rows(SENTENCES))
def test_the_periods_of_a_sentence(text: str, expected: str) -> None:
    assert [found.period for found in read(text)] == [period(one) for one in expected.split()]


@pytest.mark.parametrize("text", NO_DATE.replace("\n", " | ").split(" | "))
def test_lookalikes_are_not_dates(text: str) -> None:
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    rows("""
2025-03-04 2025-04-03 = 03/04/2025
2025-04-03 2025-03-04 = le 03/04/2025
2024-09 2024-09-24 = sept 24
2024-01..2024-08-20 2024-01..2025-08-20 = last year to date
2023-12..2024-02 2024-12..2025-02 = winter 2024
2024-08-21..2025-08-20 2024 = in the last year
2025-03-11..2025-03-20 2025-03 = mid-March
2025-02-19..2025-03-20 2024-02-20..2024-03-19 = اسفند پارسال
2023-07..2024-06 2023..2024 = 2023/24 | 23/24 | 2023-24
..2025-06 ..2024 ..2026-06 = at year end | Jahresende
..2026-06 ..2025 ..2025-06 = by year end
..2025-06 ..2026-06 = fiscal year end | Bilanzstichtag | fin d'exercice | 财年末 | پایان سال مالی
..2024 ..2025 = 年末余额
2025-07..2026-06 2024-07..2025-06 = in the tax year
2024-12-25 2024-12 = Christmas 2024 | last xmas
2024-12 2024-12-25 = at Christmas | zu Weihnachten | en Navidad
2024 2024-08-20 = a year ago
2025-06-22..2025-09-22 2025-06..2025-08 = در تابستان
"""),
)
def test_an_ambiguous_phrase_keeps_its_other_readings(text: str, expected: str) -> None:
    [found] = read(text)
    assert [found.period, *found.alternatives] == [period(one) for one in expected.split()]


@pytest.mark.parametrize(
    ("text", "earlier", "later", "fallback"),
    [
        ("and the year before?", "year", None, None),
        ("a year earlier", "year", None, None),
        ("same period last year", "year", None, None),
        ("same month year before", "year", None, None),
        ("same quarter the year before", "year", None, None),
        ("same point last year", "year", None, None),
        ("same months of last FY", "year", None, None),
        ("même période de l'exercice précédent", "year", None, None),
        ("im Vorjahresquartal", "year", None, None),
        ("پارسال همین موقع", "year", None, None),
        ("去年同期", "year", None, None),
        ("the one before that", "period", None, None),
        ("last 3 months vs the 3 months before", "period", None, None),
        ("previous 90 days", "period", None, "2025-05-23..2025-08-20"),
        ("the previous month", "month", None, "2025-07"),
        ("l'année précédente", "year", None, "2024"),
        ("el año anterior", "year", None, "2024"),
        ("March vs a year ago", "year", None, "2024"),
        ("the year after", None, "year", None),
        ("the following month", None, "month", None),
    ],
)
def test_steps_from_another_period(
    text: str, earlier: str | None, later: str | None, fallback: str | None
) -> None:
    found = read(text)[-1]
    assert (found.earlier, found.later) == (earlier, later)
    assert found.period == (fallback and period(fallback))


@pytest.mark.parametrize("text", ["Feb 30", "2024-02-30", "31.04.2025", "Feb 29 2023", "2月30日"])
def test_an_impossible_date_has_no_period(text: str) -> None:
    assert [found.period for found in read(text)] == [None]


@pytest.mark.parametrize(
    ("text", "today", "expected"),
    [
        ("this past year", date(2026, 1, 14), "2025 2025-01-15..2026-01-14"),
        ("last three years", date(2026, 1, 14), "2023-01-15..2026-01-14 2023..2025"),
        ("year end", date(2026, 1, 14), "..2025 ..2026"),
        ("year end", date(2025, 12, 29), "..2025 ..2024"),
        ("before Christmas", date(2025, 12, 12), "..2025-12-24 ..2024-12-24"),
        ("2024/25", TODAY, "2024..2025"),
        ("last school year", TODAY, "2023-09..2024-08"),
    ],
)
def test_readings_in_books_that_follow_the_calendar(text: str, today: date, expected: str) -> None:
    [found] = find_dates(text, today)
    assert [found.period, *found.alternatives] == [period(one) for one in expected.split()]


def test_a_range_keeps_its_ends() -> None:
    assert read("from 2016 to 2017")[0].parts == (period("2016"), period("2017"))
    assert read("2024-Q3")[0].parts == ()


@pytest.mark.parametrize(
    ("text", "expected", "year_given"),
    [
        ("Q3", "2019-Q3", False),
        ("since June 5", "2019-06-05..", False),
        ("Nov to Feb", "2019-11..2020-02", False),
        ("March 2024", "2024-03", True),
        ("last March", "2025-03", True),
    ],
)
def test_only_an_inferred_year_follows_the_default(
    text: str, expected: str, year_given: bool
) -> None:
    [found] = read(text, default_year=2019)
    assert (found.period, found.year_given) == (period(expected), year_given)


@pytest.mark.parametrize("today", [date(2025, 4, 30), date(2025, 5, 1)])
def test_rolling_months_are_whole_at_the_turn_of_a_month(today: date) -> None:
    assert read("last 3 months", today)[0].period == period("2025-02..2025-04")


@pytest.mark.parametrize("end", [(12, 31), (3, 31), (2, 28), (4, 5), (15, 31)])
@pytest.mark.parametrize("text", ["FY2024", "FY2024-Q2"])
def test_fiscal_periods_are_favas(text: str, end: tuple[int, int]) -> None:
    first, after = parse_date(text, FiscalYearEnd(*end))
    expected = after and Period(first, after - timedelta(days=1))
    assert [found.period for found in find_dates(text, TODAY, end)] == [expected]


@pytest.mark.parametrize(
    "phrase", ["same period ", "the ", "end of ", "first week of ", "1-", "九"]
)
def test_long_repetition_does_not_exhaust_the_stack(phrase: str) -> None:
    assert read(phrase * 1200 + " x in 2024")[-1].period == period("2024")


def test_normalise_unifies_spelling_and_keeps_case() -> None:
    assert normalise(" “Café”\t５０，\x00 it’s\u200f ۱۲٫۵ ٣ كي\u200cها ") == (
        '"Café" 50, it\'s 12.5 3 کی ها'
    )


PHRASES = sorted({" ".join(e[0]) for entries in LEXICON.by_first_word.values() for e in entries})
WORDS = sorted({word for text, _ in rows(WHOLE_PHRASES) for word in text.split()})
FRAGMENTS = st.one_of(
    st.sampled_from(PHRASES),
    st.sampled_from(WORDS),
    st.sampled_from([text for text, _ in rows(WHOLE_PHRASES)]),
    st.integers(0, 2200).map(str),
    st.text(max_size=3),
)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.lists(st.tuples(FRAGMENTS, st.sampled_from([" ", " ", "", "-", " to "])), max_size=8),
    st.dates(),
    st.none() | st.integers(1, 9999),
)
def test_any_text_gives_ordered_spans_and_periods(
    fragments: list[tuple[str, str]], today: date, default_year: int | None
) -> None:
    text = normalise("".join(map("".join, fragments)))
    for found in (read(text), read(text, today, default_year)):
        assert all(0 <= one.start < one.end <= len(text) for one in found)
        assert all(left.end <= right.start for left, right in pairwise(found))
        for one in found:
            for days in filter(None, (one.period, *one.parts, *one.alternatives)):
                assert (days.first or date.min) <= (days.last or date.max)
