"""Tables for booktabs."""

from morph.reporting.display import Display

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}"}
    | {">": r"\textgreater{}", "|": r"\textbar{}", "→": r"$\rightarrow$", "×": r"$\times$"}
    # At the start of a row, these would be read as options of the \\ before them.
    | {"[": "{[}", "*": "{*}"}
)


def latex(table: Display) -> str:
    def line(cells: tuple[str, ...] | list[str]) -> str:
        return " & ".join(cell.translate(_ESCAPES).replace("--", "-{}-") for cell in cells) + r" \\"

    alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(table.headers), r"\midrule"]
    return "\n".join([*lines, *map(line, table.rows), r"\bottomrule", r"\end{tabular}", ""])
