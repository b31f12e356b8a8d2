"""A tournament as one HTML file that needs no other file, no script and no network."""

import base64
import html
from collections.abc import Mapping

from cross_env.evaluation.labels import public_labels
from cross_env.evaluation.matches import Result
from cross_env.evaluation.output import cross_table_caption, printable, span, tournament_title
from cross_env.evaluation.plots import fit_plot, ratings_plot
from cross_env.evaluation.round_robin import Tournament

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 56rem; margin: 2rem auto;
       padding: 0 1rem }
h1 { margin-bottom: 0 }
h2 { margin: 2rem 0 0 }
p { margin: .3rem 0 1rem; color: #555 }
img { max-width: 100% }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .8rem; border-bottom: 1px solid #ddd; text-align: center }
td { white-space: nowrap }
th[scope=row] { text-align: left; min-width: 7rem; overflow-wrap: anywhere }
small { display: block; color: #444 }
"""


def _text(text: str) -> str:
    return html.escape(printable(text))


def _image(svg: bytes, description: str) -> str:
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'


def _cell(result: Result) -> str:
    surplus = result.win_rate - result.even_share
    colour = f"rgb({'66 140 220' if surplus > 0 else '230 130 50'} / {min(1.6 * abs(surplus), 0.6):.2f})"
    return f'<td style="background: {colour}">{result.win_rate:.1%}<small>{span(result.ci95, ".1%")}</small></td>'


def _cross_table(tournament: Tournament, labels: Mapping[str, str]) -> str:
    places = "".join(f'<th scope="col">{place + 1}</th>' for place in range(len(tournament.standings)))
    rows = [f'<tr><td></td><th scope="col">Elo</th>{places}</tr>']
    for place, standing in enumerate(tournament.standings):
        cells = [_cell(result) for result in standing.results]
        cells.insert(place, "<td></td>")
        rating = f"<td>{standing.elo:+z.0f}<small>{span(standing.ci95, '+z.0f')}</small></td>"
        name = _text(labels[standing.agent])
        rows.append(f'<tr><th scope="row">{place + 1}. {name}</th>{rating}{"".join(cells)}</tr>')
    return "\n".join(rows)


def tournament_report(tournament: Tournament) -> str:
    labels = public_labels(standing.agent for standing in tournament.standings)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Dominoes tournament</title>
<style>{_STYLE}</style>
<h1>Dominoes tournament</h1>
<p>{_text(tournament_title(tournament))}</p>
<h2>Ratings</h2>
<p>Bradley-Terry ratings on the Elo scale, averaging zero. Their intervals come from resampling the deals.</p>
{_image(ratings_plot(tournament, labels), "Each agent's rating with its interval")}
<h2>Cross-table</h2>
<p>{_text(cross_table_caption(tournament))} Small figures are 95% intervals.</p>
<div class="wide"><table>
{_cross_table(tournament, labels)}
</table></div>
<h2>How well the ratings fit</h2>
<p>A point far from the curve is a pairing that one number for each agent does not explain.</p>
{_image(fit_plot(tournament), "Measured win rates beside those that the ratings predict")}
</html>
"""
