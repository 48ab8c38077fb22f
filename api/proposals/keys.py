"""The id, the entities, the weight, the amount, and numbers that are codes."""

from collections.abc import Iterator

from .columns import AFTERWARDS, Columns, Entry, choice, has_word, words

KEY = frozenset({"id", "no", "nr", "num", "number", "ref", "reference", "key", "uuid", "index"})
ENTITY = frozenset(
    {"customer", "cust", "client", "account", "acct", "card", "cc", "merchant", "terminal", "user", "device"}
    | {"member", "borrower", "obligor"}
)
# With one of these, a number measures something about an entity.
MEASURE = frozenset({"as", "per", "of", "count", "total", "age", "days", "months", "years", "since", "has", "is"})
CODE = frozenset({"code", "postcode", "zip", "zipcode", "mcc"})
AMOUNT = frozenset({"amount", "amt", "amnt"})
PAYMENT = frozenset({"transaction", "trans", "tx", "txn", "payment", "purchase", "order"})
FEWEST_ENTITIES = 50


def propose_keys(columns: Columns, names: list[str]) -> Iterator[Entry]:
    unique = running_numbers(columns, names)
    if len(plain := [name for name in unique if words(name) == ["id"]] or unique) == 1:
        yield Entry("id", plain[0], "named like a key, and different in every row")
    elif unique:
        yield choice("id", "the key of each row", unique)
    entities = [
        name for name in names if FEWEST_ENTITIES < columns.distinct[name] < columns.rows and _is_entity(columns, name)
    ]
    if entities:
        yield Entry("entities", entities[:8], "keys that repeat: intervals allow for rows that share one")
    numeric = [name for name in names if name not in (*unique, *entities) and len(columns.numbers(name))]
    for name in numeric:
        if words(name) in (["sample", "weight"], ["sampling", "weight"]):
            yield Entry("weight", name, "rows that each stands for")
            break
        if words(name) == ["weight"] and columns.distinct[name] <= 10:
            yield Entry("weight", name, "few values, so taken as rows that each row stands for. Remove if it is not")
            break
    amounts = [name for name in numeric if _is_amount(columns, name)]
    if len(plain := [name for name in amounts if set(words(name)) <= AMOUNT | PAYMENT] or amounts) == 1:
        yield Entry("amount", plain[0], "for the share of value caught; it stays a feature")
    elif amounts:
        yield choice("amount", "what is at stake in each row, or remove this line", plain)
    if codes := [name for name in numeric if words(name)[-1] in CODE]:
        yield Entry("categorical", codes, "numbers that are named like codes")


def running_numbers(columns: Columns, names: list[str]) -> list[str]:
    return [
        name
        for name in names
        if words(name)[-1] in KEY and columns.distinct[name] == columns.rows and _could_be_key(columns, name)
    ]


def _could_be_key(columns: Columns, name: str) -> bool:
    values = columns.numbers(name)
    return bool((values % 1 == 0).all())


def _is_entity(columns: Columns, name: str) -> bool:
    *before, last = words(name)
    values = columns.numbers(name)
    if not _could_be_key(columns, name) or (
        len(values) and (has_word(name, MEASURE) or {*before[:1]} & {"n", *KEY - {"id"}})
    ):
        return False
    if last == "id" or (last in KEY and has_word(name, ENTITY)) or (before[:1] == ["id"] and last in ENTITY):
        return True
    return last in ENTITY and (not len(values) or not before)


def _is_amount(columns: Columns, name: str) -> bool:
    """Nearly every row has one."""
    named = has_word(name, AMOUNT) or (words(name)[-1] == "value" and set(words(name)[:-1]) <= PAYMENT)
    summary = has_word(name, AFTERWARDS | {"avg", "mean", "max", "min", "ratio", "log", "std", "sum", "to", "per"})
    return named and not summary and int((columns.numbers(name) > 0).sum()) >= 0.8 * columns.rows
