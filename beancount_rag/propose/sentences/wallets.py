"""Links words such as "checking" or "the Chase card" to the owner's accounts. Each word counts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.propose.sentences.cues import phrases
from beancount_rag.propose.sentences.debts import Debts
from beancount_rag.text.dates.tokens import Lexicon, Sentence
from beancount_rag.text.words import is_filler, terms

Mask = NDArray[np.bool_]

CASH, CARD, CHECKING = "money.cash", "credit-card", "money.bank.checking"
#: Words for a kind of account, by the linker's categories. Any other word must be in its name.
_KINDS = Lexicon(
    {
        f"kind:{CARD}": """card, cards, credit card, creditcard, credit, cc, kreditkarte,
            carte de crédit, tarjeta de crédito, 信用卡, کارت اعتباری""",
        f"kind:{CHECKING}": """checking, chequing, current, bank, debit, debit card, transfer,
            bank transfer, direct debit, standing order, wire, wire transfer, ach, sepa, bacs, eft,
            e-transfer, cheque, check, zelle, upi, neft, imps, interac, bpay, 转账, 轉帳, 汇款,
            匯款, 网银, girokonto, giro, überweisung, lastschrift,
            dauerauftrag, ec, ec-karte, girocard, courant, virement, chèque, prélèvement, corriente,
            transferencia, domiciliación, tarjeta de débito, bizum, 银行, 银行卡, 借记卡, 储蓄卡,
            جاری, بانک, کارت به کارت""",
        f"kind:{CARD} {CHECKING}": """karte, carte, carte bleue, cb, tarjeta, 卡, 刷卡, کارت,
            apple pay, google pay, contactless, tap, autopay, autopaid, auto-pay""",
        "kind:money.bank.savings": """savings, saving, sparkonto, tagesgeld, épargne, livret,
            ahorros, ahorro, 储蓄, 存款, پس انداز, سپرده""",
        f"kind:{CASH}": """cash, petty cash, petty cash tin, petty cash box,
            cash box, wallet, bar, bargeld, barkasse, espèces,
            liquide, efectivo, till, float, register, cash tin, cash drawer, kasse, caisse, caja,
            现金, 付现, 零用金, نقد, نقدی""",
        "kind:investments.brokerage": "brokerage, broker, depot, 证券",
        "kind:investments.retirement": "401k, 401(k), retirement, pension",
        "kind:loans": "loan",
        "kind:loans.mortgage": "mortgage",
        # Their own accounts go by names in either script.
        "name:amex": "american express",
        "name:usd": "dollar, us dollar, 美元",
        "name:eur": "euro",
        "name:gbp": "sterling, pound",
        "name:business": "biz",
        "name:alipay": "支付宝",
        "name:wechat": "微信, 微信支付, 微信零钱",
        "name:huabei": "花呗",
        "name:cmb": "招行, 招商银行",
        "name:icbc": "工行, 工商银行",
        "name:ccb": "建行, 建设银行",
        "name:boc": "中行, 中国银行",
        "idle": """account, acct, konto, compte, cuenta, 账户, 帐户, 帳戶, 賬戶, حساب, usual,
            balance, statement""",
        "owner": "company, business, club, shop, 公司",
    }
)
_SPELT, _LIKELY = 0.8, 0.4


def wallet_words(text: str) -> list[tuple[int, int]]:
    """Where a text has words for a kind of account, or for a way of paying."""
    return phrases(text, _KINDS, "kind", "name")


def account_named(said: str, accounts: Sequence[str]) -> str | None:
    """The one account whose name is this, or ends so."""
    wanted = f":{said.casefold()}"
    fitting = [name for name in accounts if f":{name.casefold()}".endswith(wanted)]
    return fitting[0] if len(fitting) == 1 else None


def _end_of_name(sentence: Sentence, at: int) -> int:
    """A name may have several tokens: "N26", or a Chinese one."""
    end = at + 1
    while sentence.touches(end) and sentence.word(end).isalnum() and end not in sentence.starting:
        end += 1
    return end


class Wallets:
    """Finds the owner's accounts that some words can mean."""

    def __init__(
        self, predictor: AccountPredictor, names: Names, taught: Taught, debts: Debts
    ) -> None:
        self._names, self._taught = names, taught
        self._chart = chart = predictor.chart
        self._debts = debts.receivable | debts.payable
        self.every = np.isin(chart.roots, BALANCE_ROOTS)
        self.no_debts = self.every & ~self._debts
        debit, credit = predictor.precedents.sides(2000).T
        pairs = np.unique(np.stack([credit, debit], 1)[chart.roots[debit] == "expenses"], axis=0)
        purposes = np.bincount(pairs[:, 0], minlength=len(self.every))
        # A loan pays for its interest and little else.
        self._pays = self.every & (purposes > 2 * (chart.being("loans") > _LIKELY))
        self.paying = self._pays & self.no_debts
        self.loans = self.every & (chart.being("loans") > _LIKELY) & ~self._pays

    def _spelling(self, words: str) -> Mask:
        fit = self._names.accounts.index.cover(terms(words)).phrase * self.every
        spelt: Mask = fit >= max(_SPELT, fit.max(initial=0) - 0.01)
        return spelt

    def of_kind(self, concept: str) -> Mask:
        """The accounts of a kind, such as cards, by their names and what they are used for."""
        chart = self._chart
        fitting: Mask = (chart.being(concept) > _LIKELY) & self.no_debts
        paying = self.paying
        if concept == CARD:
            fitting |= paying & (chart.roots == "liabilities")
        if concept == CASH:  # not a broker's Cash
            fitting &= paying | np.array([account.count(":") < 3 for account in chart.accounts])
            fitting &= chart.being("investments") < _LIKELY
        if concept == CHECKING or (concept == CARD and not fitting.any()):
            others = chart.being(CASH, "money.payment-app", "money.bank.savings", "investments")
            fitting |= paying & (chart.roots == "assets") & (others < _LIKELY)
        return fitting

    def _by_kind(self, words: str, concepts: str) -> Mask:
        meant: Mask = np.any([self.of_kind(concept) for concept in concepts.split()], 0)
        # "Bank" is spelt in the savings account's name too, and "cash" in a broker's.
        spelt = self._spelling(words)
        return next((m for m in (spelt & meant, meant) if m.any()), spelt & (concepts != CASH))

    def _is_sole(self, owner: str) -> bool:
        """Whether "the company card" is just the card, as it is not in an employee's books."""
        has_pay = (self._chart.being("employment.salary") > _LIKELY) & (
            self._chart.roots == "income"
        )
        return not self._spelling(owner).any() and not has_pay.any()

    def _by_words(self, said: str) -> tuple[list[Mask], list[Mask]]:
        """What each word for a kind of account can mean, and what each name can."""
        sentence, at, kinds, names = Sentence(said, _KINDS), 0, list[Mask](), list[Mask]()
        while at < len(sentence.words):
            tags = ("kind", "name", "idle", "owner")
            found = ((end, tag, value) for tag in tags for value, end in sentence.find(at, tag))
            end, tag, value = max(found, default=(_end_of_name(sentence, at), "", ""))
            words, at = said[slice(*sentence.span(at, end))], end
            if tag == "kind":
                kinds.append(self._by_kind(words, value))
            elif tag == "owner" and self._is_sole(words):
                continue
            elif tag in ("name", "owner") or not (tag or is_filler(words) or words in ("s", "'s")):
                names.append(self._spelling(words) | self._spelling(value))
        return kinds, names

    def _meant(self, said: str) -> Mask:
        chart, alias = self._chart, self._taught.alias(said)
        if ":" in said:
            return np.isin(chart.accounts, [account_named(said, chart.accounts) or ""])
        kinds, names = self._by_words(said)
        meant: Mask = np.all([self.every, *kinds, *names], 0)
        if names and not meant.any():
            # The "card" of "Monzo card" may be a debit card.
            is_card = said.casefold().endswith(" card") and len(kinds) == 1
            is_theirs = is_card and "'s" in said  # "Al's card" leaves a debt to Al
            paying = self._debts if is_theirs else self._pays
            meant = (
                np.all([*names, paying], 0)
                if is_card
                else self._spelling(said.removesuffix(" wallet"))
            )
        if alias and alias.source == "accounts":
            taught = np.isin(chart.accounts, [*chart.books.with_children(alias.names)])
            # "Cash" is also the name of a role, which a bank account may have.
            return meant & taught if (meant & taught).any() and not names else taught
        return meant & self.no_debts if (meant & self.no_debts).any() else meant

    def meant(self, spans: Sequence[str]) -> Mask:
        """The accounts that all of these can mean: "by direct debit from Monzo"."""
        # In "to CAD, into chequing" the first is no account.
        named = [said for said in spans if said not in self._chart.books.commodities] or spans
        masks = [*map(self._meant, named)]
        meant: Mask = np.all([self.every, *masks], 0)
        return meant
