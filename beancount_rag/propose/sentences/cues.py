"""Phrases whose meaning does not depend on the sentence around them."""

from __future__ import annotations

from beancount_rag.text.dates.tokens import Lexicon, Sentence

_LEXICON = Lexicon(
    {
        "usual": """as always, as usual, same as always, same as usual, like always, as ever,
            same amount as always, same amount as usual, the usual amount, usual amount,
            wie immer, wie üblich, wie gewohnt, comme d'habitude, como siempre, 照常, 照旧,
            老样子, 跟平时一样, 和平时一样, 跟往常一样, 和往常一样, مثل همیشه""",
        "back": """back, bak, refund, refunds, refunded, return, returned, returning, credit,
            credited, reversed, reversal, chargeback, charge-back, reimbursed, reimbursement,
            rebate, cancelled, canceled, compensation, cashback, overcharged, overpaid, got,
            received, me, us, zurück, erstattet, erstattung, rückerstattung, gutschrift,
            gutgeschrieben, retoure, storniert, storno, bekommen, erhalten, mir, uns, remboursé,
            remboursement, avoir, retour, reçu, reembolso, devolución, devolvió, devolvieron, 退,
            返, 赔, 报销, 收到, 回, پس, برگشت, بازگشت, off, waived, abgezogen""",
        "less": """less, minus, off, after, before, net, but, discount, discounted, coupon, coupons,
            voucher, vouchers, gift, credit, points, promo, code, rebate, cashback, back, saved,
            reduced, knocked, deducted, deduction, refund, refunded, returned, trade-in, deposit,
            sale, abzüglich, abzgl, weniger, nach, rabatt, skonto, gutschein, nachlass, pfand,
            moins, remise, réduction, bon, menos, descuento, cupón, 减, 折, 券, 优惠, 抵, 扣, 红包,
            تخفیف, منهای""",
        "claim": """claim, claims, claimed, claiming, expensed, put in for, asked for, asks for,
            requested, applied for, eingereicht, beantragt, note de frais, réclame, reclama,
            申请""",
        "paid": """paid, repaid, settled, reimbursed, refunded, received, got, arrived, came,
            payout, bezahlt, ausgezahlt, erstattet, überwiesen, payé, remboursé, pagado, 到账""",
        "filler": """somehow, literally, basically, honestly, obviously, eventually, quickly,
            really, totally, simply, naturally, luckily, sadly, unfortunately, thankfully, anyway,
            promptly, online, endlich, leider, natürlich, schnell, einfach, eigentlich, mal,
            enfin, por fin, 就, 才, 也, 总算, 顺便, 只好, 然后, 于是, 所以, 吧, 啦, 啊, 呢, 呀""",
        "rest": """the rest, rest, the remainder, der rest, le reste, el resto, 其余, 剩下,
            剩下的, بقیه""",
        "included": """including, included, includes, incl, inc, with, inkl, inklusive, mit, samt,
            compris, inclus, incluida, incluido, con, 含, 包含, 包括""",
    }
)


def cues(text: str, kind: str) -> list[tuple[int, int]]:
    """Where each phrase of this kind begins and ends."""
    sentence = Sentence(text, _LEXICON)
    ends = {at: sentence.past(at, kind) for at in sentence.starting}
    return [sentence.span(at, end) for at, end in ends.items() if end]
