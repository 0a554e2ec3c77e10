"""What a header says about its column: a setting or a measured result, and whether it can be negative."""

import re
from functools import lru_cache
from typing import NamedTuple

from solvus.metallurgy.headers import split_header


class Quantity(NamedTuple):
    name: str
    is_result: bool
    never_negative: bool
    words: str  # pattern for the label, in lower case with single spaces
    units: str = ""  # pattern for units that suffice to recognise it


# The first match decides, so particular phrases stand before general words.
QUANTITIES = (
    Quantity("residual stress", True, False, r"residual stress|distortion|잔류 ?응력"),
    Quantity("measured temperature", True, False, r"(peak|max\w*|transition) temp|\b(fatt|dbtt)\b|최고 ?온도"),
    Quantity("life", True, True, r"\blife|(rupture|failure) time|(time|cycles) to |\bnf\b|수명|파단 ?시간"),
    Quantity("measured rate", True, True, r"(creep|corrosion|wear|growth) (strain )?rate|(부식|크리프) ?속도"),
    Quantity(
        "dimension", False, True,
        r"(plunge|notch|focal|focus|pin|cut|groove|gap|root|specimen|sample|sheet|plate|gauge|gage|weave"
        r"|wobble) (depth|width|length)|depth of cut|thickness|두께",
    ),
    Quantity("time", False, True, r"pulse (width|length)"),
    Quantity("constant", False, True, r"thermal conductivity|specific heat|melting|solidus|liquidus|열전도"),
    Quantity(
        "hardness", True, True,
        r"hardness(?! (test )?load)|\b(hv|hrc|hrb|hbw?|vhn|bhn)\d*\b|vickers|brinell|경도", r"HV[\d. ]*|HR[ABC]|HBW?",
    ),
    Quantity(
        "strength", True, True,
        r"strength|\byield|\btensile\b(?! (test|temp|speed|dir))|proof|fatigue|endurance|flow stress"
        r"|\b(ys|uts|yts|tys|cys|rm|re[hl]|rp ?0? ?2)\b"
        r"|(peak|max\w*|failure|fracture|breaking|shear|pull|peel) (load|force|stress)"
        r"|^σ ?[yub]|강도|항복|파단 ?하중",
    ),
    Quantity(
        "ductility", True, True,
        r"elong|ductility|reduction (of|in) area|\b(el|ra|roa|tel|uel)\b|(fracture|failure) strain|연신|단면 ?수축",
    ),
    Quantity(
        "toughness", True, True,
        r"toughness|charpy|(impact|absorbed) (energy|value)|\b(cvn|ki?c|k1c)\b|인성|충격",
    ),
    Quantity("conductivity", True, True, r"conductivity|resistivity|\b(ec|iacs)\b|전도도|전도율|도전율", r"% ?IACS"),
    Quantity("modulus", True, True, r"modulus|탄성 ?계수"),
    Quantity(
        "weld geometry", True, True,
        r"depth|penetration|\bwidth|nugget|\bbead\b|melt ?pool (length|area)|(length|area) of (the )?melt|aspect ratio"
        r"|melt ?pool (shape|mode)|dilution|^[dwl] / [dwl]$|용입|깊이|비드|너깃",
    ),
    Quantity("defects", True, True, r"poros|\bpores?\b|crack|defect|spatter|undercut|relative density|기공|균열|결함"),
    Quantity(
        "microstructure", True, True,
        r"grain size|microstructure|roughness|(mass|weight|wear) loss|(phase|volume) fraction|결정립|조도"
        r"|^(\w+ )?(ferrite|martensite|bainite|pearlite|austenite)( \w+)?$(?<!temp)(?<!temperature)",
    ),
    Quantity("rate", False, False, r"\brate\b|\bflow\b|\bfeed|frequency|rpm|유량|주파수|냉각 ?속도|변형률? ?속도"),
    Quantity("temperature", False, False, r"temp(?!er(ed|ing|s)?\b)|온도", r"(°|deg\.? ?)?[CF]|K"),
    Quantity("time", False, True, r"\btime\b|duration|시간", r"h|hrs?|hours?|min(ute)?s?|m?s|sec(ond)?s?|days?"),
    Quantity("heat input", False, True, r"heat input|(energy|power) density|line energy|입열"),
    Quantity("power", False, True, r"\bpower\b|출력", r"k?W"),
    Quantity("speed", False, True, r"speed|velocity|속도", r"(m|c|)m ?/ ?(s|sec|min)"),
    Quantity("beam diameter", False, True, r"\b(beam|spot)( (d|dia\w*|size))?$|빔 ?(직경|크기)"),
    Quantity("hatch spacing", False, True, r"hatch"),
    Quantity("current", False, True, r"\bcurrent\b|전류", r"k?A"),
    Quantity("voltage", False, True, r"voltage|전압", r"k?V"),
    Quantity(
        "setting", False, False,
        r"stress|strain|\bload\b|force|pressure|reduction|angle|position|offset|focus|cooling|quench|ag(e)?ing|treat"
        r"|type of test|test type|direction|orientation|method"
        r"|process|\bgas\b|diameter|응력|하중|압력|압하|각도|냉각|시효|처리",
    ),
)  # fmt: skip

# A property of what went in is a setting, although the same property of what came out is a result.
_BEFOREHAND = re.compile(r"\b(initial|prior|before|base|parent|substrate|filler|wire|powder|nominal)\b|초기|모재")
_SIGNED = re.compile(r"\b(log\d*|ln|lg|change|delta|diff\w*|error|deviation|shift|gain|increase|drop)\b|^δ|변화|차이")
_MEASURED = re.compile(r"^(measured|property|result|output|response)\b|^측정")


@lru_cache(maxsize=4096)
def quantity_of(name: str) -> Quantity | None:
    header = split_header(name)
    words = header.words
    found = next((known for known in QUANTITIES if re.search(known.words, words)), None)
    by_unit = next((known for known in QUANTITIES if known.units and re.fullmatch(known.units, header.unit)), None)
    if by_unit and (found is None or found.name == "setting"):
        found = by_unit
    if found is None:
        return Quantity("result", True, False, "") if _MEASURED.search(words) else None
    signed = _SIGNED.search(words) or _SIGNED.search(header.unit.lower())
    return found._replace(
        is_result=found.is_result and not _BEFOREHAND.search(words), never_negative=found.never_negative and not signed
    )


def named(name: str, quantity: str) -> bool:
    found = quantity_of(name)
    return found is not None and found.name == quantity
