"""Links words such as "checking" or "the Chase card" to the owner's accounts. Each word counts."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS
from beancount_rag.propose import habits
from beancount_rag.propose.sentences.debts import Debts
from beancount_rag.text.dates.tokens import Lexicon, Sentence
from beancount_rag.text.words import is_filler, terms

Mask = NDArray[np.bool_]

CASH, CARD, CHECKING = "money.cash", "credit-card", "money.bank.checking"
#: Words for a kind of account, by the linker's categories. Any other word must be in its name.
_KINDS = Lexicon(
    {
        f"kind:{CARD}": """card, cards, credit card, creditcard, credit, cc, kreditkarte, carte de crédit,
            tarjeta de crédito, 信用卡, کارت اعتباری""",
        f"kind:{CHECKING}": """checking, chequing, current, bank, debit, debit card, transfer,
            bank transfer, direct debit, standing order, wire, wire transfer, ach, sepa, bacs, eft,
            e-transfer, cheque, check, zelle, girokonto, giro, überweisung, lastschrift,
            dauerauftrag, ec, ec-karte, girocard, courant, virement, chèque, prélèvement, corriente,
            transferencia, domiciliación, tarjeta de débito, bizum, 银行, 银行卡, 借记卡, 储蓄卡,
            جاری, بانک, کارت به کارت""",
        f"kind:{CARD} {CHECKING}": """karte, carte, carte bleue, cb, tarjeta, 卡, 刷卡, کارت,
            apple pay, google pay, contactless, tap, autopay""",
        "kind:money.bank.savings": """savings, saving, sparkonto, tagesgeld, épargne, livret,
            ahorros, ahorro, 储蓄, 存款, پس انداز, سپرده""",
        f"kind:{CASH}": """cash, petty cash, cash box, wallet, bar, bargeld, barkasse, espèces,
            liquide, efectivo, 现金, نقد, نقدی""",
        "kind:investments.brokerage": "brokerage, broker, depot, 证券",
        "kind:investments.retirement": "401k, 401(k), retirement, pension",
        "kind:loans": "loan",
        "kind:loans.mortgage": "mortgage",
        # Their own accounts go by names in either script.
        "name:amex": "american express",
        "name:alipay": "支付宝",
        "name:wechat": "微信, 微信支付, 微信零钱",
        "name:huabei": "花呗",
        "name:cmb": "招行, 招商银行",
        "name:icbc": "工行, 工商银行",
        "name:ccb": "建行, 建设银行",
        "name:boc": "中行, 中国银行",
        "idle": "account, acct, konto, compte, cuenta, 账户, حساب, own, usual, balance, statement",
    }
)
_SPELT, _LIKELY = 0.8, 0.4


def account_named(said: str, accounts: Sequence[str]) -> str | None:
    """The one account whose name is this, or ends so."""
    wanted = f":{said.casefold()}"
    fitting = [name for name in accounts if f":{name.casefold()}".endswith(wanted)]
    return fitting[0] if len(fitting) == 1 else None


class Wallets:
    def __init__(
        self, predictor: AccountPredictor, names: Names, taught: Taught, debts: Debts
    ) -> None:
        self._predictor, self._names, self._taught = predictor, names, taught
        self._chart = chart = predictor.chart
        self._debts, self.every = debts.receivable | debts.payable, np.isin(chart.roots, BALANCE_ROOTS)
        debit, credit = predictor.precedents.sides(2000).T
        pairs = np.unique(np.stack([credit, debit], 1)[chart.roots[debit] == "expenses"], axis=0)
        purposes = np.bincount(pairs[:, 0], minlength=len(self.every))
        # A loan pays for its interest and little else.
        self._pays = self.every & (purposes > 2 * (chart.being("loans") > _LIKELY))

    def _spelling(self, words: str) -> Mask:
        fit = self._names.accounts.index.cover(terms(words)).phrase * self.every
        spelt: Mask = fit >= max(_SPELT, fit.max(initial=0) - 0.01)
        return spelt

    def of_kind(self, concept: str) -> Mask:
        chart = self._chart
        fitting: Mask = (chart.being(concept) > _LIKELY) & ~self._debts
        if concept == CARD:
            fitting |= self._pays & (chart.roots == "liabilities") & ~self._debts
        if concept == CASH:  # not a broker's Cash
            fitting &= self._pays | np.array([account.count(":") < 3 for account in chart.accounts])
            fitting &= chart.being("investments") < _LIKELY
        if concept == CHECKING or (concept == CARD and not fitting.any()):
            others = chart.being(CASH, "money.payment-app", "money.bank.savings", "investments")
            paying = self._pays & (chart.roots == "assets") & (others < _LIKELY) & ~self._debts
            fitting = fitting if (fitting & paying).any() and concept == CARD else fitting | paying
        return fitting & self.every

    def _by_kind(self, words: str, concepts: str) -> Mask:
        meant: Mask = np.any([self.of_kind(concept) for concept in concepts.split()], 0)
        # "Bank" is spelt in the savings account's name too, and "cash" in a broker's.
        spelt = self._spelling(words)
        return next((m for m in (spelt & meant, meant) if m.any()), spelt & (concepts != CASH))

    def _meant(self, said: str) -> Mask:
        chart, alias = self._chart, self._taught.alias(said)
        if account := account_named(said, chart.accounts) if ":" in said else None:
            return np.arange(len(chart.accounts)) == chart.ids[account]
        taught = np.isin(chart.accounts, [*chart.books.with_children(alias.names if alias else ())])
        sentence, at, masks, named = Sentence(said, _KINDS), 0, list[Mask](), list[Mask]()
        while at < len(sentence.words):
            found = [(end, tag, value) for tag in ("kind", "name", "idle") for value, end in sentence.find(at, tag)]
            end, tag, value = max(found, default=(at + 1, "", ""))
            while not tag and sentence.touches(end) and sentence.word(end).isalnum() and end not in sentence.starting:
                end += 1  # "N26", or a Chinese name
            words, at = said[slice(*sentence.span(at, end))], end
            if tag == "kind":
                masks.append(self._by_kind(words, value))
            elif tag == "name" or (not tag and not is_filler(words) and words != "s"):
                named.append(self._spelling(words) | self._spelling(value))
        meant: Mask = np.all([self.every, *masks, *named], 0)
        if not meant.any() and (whole := self._spelling(said)).any() and named:
            meant = whole
        # The "card" of "Monzo card" may be a debit card.
        is_carded = named and sentence.words[-1] == "card" and len(masks) == 1
        meant = np.all([*named, self._pays], 0) if is_carded and not meant.any() else meant
        if taught.any():
            return meant & taught if (meant & taught).any() and not named else taught
        return meant if (meant & ~self._debts).sum() == 0 else meant & ~self._debts

    def meant(self, spans: Sequence[str]) -> Mask:
        """The accounts that all of these can mean: "by direct debit from Monzo"."""
        masks = [*map(self._meant, spans)]
        meant: Mask = np.all([self.every, *masks], 0)
        return meant

    def constancy(self, count: int) -> float:
        """How often a party that was paid from one account `count` times was so the next time."""
        precedents, kept, tried = self._predictor.precedents, 0, 0
        for rows in precedents.by_key.values():
            own = [precedents.all[row] for row in rows[: count + 1]]
            sides = [{one.debit, one.credit} - self._chart.books.under(*FLOW_ROOTS) for one in own]
            if len(sides) > count and all(side == sides[0] for side in sides[:count]):
                kept, tried = kept + (sides[-1] == sides[0]), tried + 1
        return (kept + 1) / (tried + 2)

    def usual(self, guess: Guess, day: date, allowed: Mask) -> list[tuple[str, float]]:
        """Best first. Of a broker's accounts, money is in the one that holds no lots."""
        at_cost, chart = self._chart.books.held_at_cost, self._chart
        money = [
            not held or any(chart.books.is_money(c) and c not in at_cost for c in held)
            for held in map(chart.held_in, chart.accounts)
        ]
        return habits.usual_wallets(self._predictor, guess, day, allowed & money)
