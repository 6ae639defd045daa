/* html_style.c: the style sheet of every page. */
#include "report/html.h"

/* clang-format off */
const char html_style[] =
    /* Colours. A class from s0 to s5 picks one of the series' for an element and its children. */
    ":root{color-scheme:light dark;--page:#fbfaf8;--card:#fff;--ink:#1b1f27;--soft:#5c6472;"
    "--rule:#dfe1e6;--grid:#eceef1;--warn:#9a5400;--warn-page:#fff4e0;--mark:#c2255c;"
    "--s0:#1864c7;--s1:#d9690d;--s2:#14866d;--s3:#8549c9;--s4:#8a7a12;--s5:#5f6f82}\n"
    "@media screen and (prefers-color-scheme:dark){:root{--page:#12151b;--card:#1a1e26;"
    "--ink:#e7e9ee;--soft:#9ba4b3;--rule:#323844;--grid:#262b35;--warn:#f2b45c;"
    "--warn-page:#2d2414;--mark:#ff85ad;--s0:#62a8ff;--s1:#ffa057;--s2:#45c9a8;--s3:#bb93f5;"
    "--s4:#d6c650;--s5:#9fb0c4}}\n"
    ".s0{--c:var(--s0)}.s1{--c:var(--s1)}.s2{--c:var(--s2)}.s3{--c:var(--s3)}.s4{--c:var(--s4)}"
    ".s5{--c:var(--s5)}\n"

    /* Text. */
    "*{box-sizing:border-box}\n"
    "body{margin:0;background:var(--page);color:var(--ink);overflow-wrap:break-word;"
    "font:16px/1.55 system-ui,-apple-system,'Segoe UI',Roboto,sans-serif}\n"
    "main{max-width:1240px;margin:auto;padding:40px 24px}\n"
    "h1{font-size:clamp(26px,4.5vw,42px);line-height:1.15;letter-spacing:-.02em;margin:6px 0 8px}\n"
    "h2{font-size:24px;letter-spacing:-.01em;margin:52px 0 14px;padding-top:14px;"
    "border-top:2px solid var(--c,var(--ink))}\n"
    "article+article{margin-top:96px}\n"
    "a{color:var(--s0);text-decoration:none}a:hover{text-decoration:underline}\n"
    "code{font:12px ui-monospace,Menlo,Consolas,monospace;color:var(--soft)}\n"
    ".kicker{margin:0;color:var(--s0);font-size:13px;font-weight:700;letter-spacing:.08em;"
    "text-transform:uppercase}\n"
    ".byline{margin:0;color:var(--soft)}\n"
    ".summary{columns:2 400px;column-gap:40px}.summary p{margin:0 0 1em;break-inside:avoid}\n"
    ".summary b{font-weight:600;white-space:nowrap}small{font-size:12px;color:var(--soft)}\n"
    ".note,footer{color:var(--soft);font-size:13px}footer{margin-top:56px}\n"
    "nav{display:flex;flex-wrap:wrap;gap:4px 20px;margin:18px 0;font-size:14px}\n"
    ".notice{margin:18px 0;padding:10px 16px;background:var(--warn-page);font-size:15px;"
    "border-left:4px solid var(--warn)}\n"
    ".notice b{color:var(--warn)}.notice ul{margin:2px 0;padding-left:20px}\n"

    /* Headline figures. */
    ".tiles{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(240px,40%),1fr));"
    "gap:10px;margin:24px 0}\n"
    ".tiles>div,figure,.scroll{background:var(--card);border:1px solid var(--rule);"
    "border-radius:8px}\n"
    ".tiles>div{padding:10px 14px;min-width:0}.tiles dt{font-size:13px;color:var(--soft)}\n"
    ".tiles dd{margin:0;font-size:clamp(17px,3vw,26px);font-weight:700;line-height:1.3}\n"
    ".tiles .bar{display:flex;justify-content:space-between;gap:8px;margin-top:8px;"
    "padding-bottom:4px;font-size:12px;font-weight:400;white-space:nowrap;"
    "background:linear-gradient(var(--c),var(--c)) 0 100%/var(--share) 4px no-repeat}\n"
    ".bar span:first-child{overflow:hidden;text-overflow:ellipsis;color:var(--c)}.tiles .bar:empty{margin:2px 0 0}\n"

    /* Tables, each inside a .scroll. A .remark row belongs to the row above it. */
    ".scroll{overflow-x:auto;margin:14px 0 8px}\n"
    "table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:5px 12px;text-align:right;vertical-align:baseline}td{white-space:nowrap}\n"
    "thead th{color:var(--soft);font-size:12px;vertical-align:bottom;padding-block:8px}\n"
    "tbody th{font-weight:400;min-width:150px;overflow-wrap:anywhere}\n"
    "th:first-child,.left{text-align:left}thead th+th{width:104px}\n"
    "tbody tr{border-top:1px solid var(--grid)}tbody tr.remark{border:0}\n"
    ".remark td{padding-top:0;text-align:left;white-space:normal;font-size:13px}\n"
    ".remark div{position:sticky;left:12px;max-width:min(64em,100vw - 64px);color:var(--soft);"
    "overflow-wrap:anywhere;padding-left:10px;border-left:2px solid var(--rule)}\n"
    ".strong{font-weight:700}.soft{color:var(--soft)}.doubt{color:var(--warn)}\n"
    ".guess{color:var(--soft);font-style:italic}.beside{border-left:1px solid var(--grid)}\n"

    /* Figures. */
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(var(--least,340px),100%),1fr));"
    "grid-auto-flow:dense;gap:14px;margin:14px 0}\n"
    ".figures.roomy{--least:420px;align-items:start}\n"
    "figure{margin:0;padding:12px;min-width:0;break-inside:avoid}figure.full{grid-column:1/-1}\n"
    "figure:target{outline:2px solid var(--s0)}\n"
    "figure h3{margin:0 0 6px;font-size:15px;line-height:1.3}\n"
    "figcaption{font-size:13px;color:var(--soft)}figcaption p{margin:3px 0 0}\n"
    "figcaption b{color:var(--ink);font-weight:600}\n"
    "svg{display:block;width:100%;height:auto;font-size:12px;fill:var(--soft)}\n"
    ".middle{text-anchor:middle}.end{text-anchor:end}\n"
    ".legend{display:flex;flex-wrap:wrap;gap:0 16px;font-size:12px;overflow-wrap:anywhere}\n"
    ".legend span:before{content:'';display:inline-block;width:16px;margin:0 6px 3px 0;"
    "border-top:3px solid var(--c)}\n"

    /* chart.c */
    ".grid{stroke:var(--grid)}.axis{stroke:var(--soft);fill:none}\n"
    ".series{fill:var(--c)}.series polyline{fill:none;stroke:var(--c);stroke-width:1.5;"
    "stroke-linejoin:round}.series.first polyline{stroke-width:2.2}\n"
    ".mark{fill:var(--mark);font-weight:600}.mark path{stroke:var(--mark);stroke-dasharray:4 3}\n"
    ".mark circle{fill:none;stroke:var(--mark);stroke-width:1.5}\n"
    ".mark text{paint-order:stroke;stroke:var(--card);stroke-width:4px}\n"
    ".mark.doubt{--mark:var(--soft);font-weight:400}\n"

    /* heat_map.c */
    ".pan{overflow-x:auto}.full .heat-map{min-width:720px;max-width:960px;margin:auto}\n"
    ".cells{shape-rendering:crispEdges}.blank{fill:var(--grid)}\n"
    ".on-dark{fill:#fff}.on-light{fill:#111}.hover{fill:transparent}\n"
    ".hover:hover{stroke:var(--mark);stroke-width:2}\n"

    /* block_chart.c */
    ".band>rect{fill:var(--c);opacity:.09}\n"
    ".band>text{fill:var(--c);font-weight:700;letter-spacing:.08em;text-transform:uppercase}\n"
    ".frame{fill:var(--card);stroke:var(--c);stroke-width:1.3}\n"
    ".block.guess{font-style:normal}.guess>.frame{stroke-dasharray:4 3;fill-opacity:.5}\n"
    ".block .name{fill:var(--c);font-weight:700;font-size:13px}.block .strong{fill:var(--ink)}\n"
    ".unit{fill:var(--c)}.unit.guess{opacity:.3}\n"
    ".arrow{fill:none;stroke:var(--soft);stroke-width:1.5;stroke-linejoin:round}\n"
    "svg.narrow{display:none;max-width:520px;margin:auto}\n"

    "@media (max-width:760px){main{padding:24px 12px}figure{padding:10px 8px}th,td{padding:5px 8px}"
    "th code,th small{display:none}"
    "svg.wide{display:none}svg.narrow{display:block}}\n";
/* clang-format on */
