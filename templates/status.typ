// Page one's statuses and boxes. status.lua turns each class into the function of that name.
#let status(colour, mark, words) = text(rgb(colour))[#box(width: 1.1em, text(font: "DejaVu Sans", 0.85em, mark))*#words*]
#let urgent(body) = block(
  width: 100%, fill: rgb("#fbeceb"), stroke: (left: 3pt + rgb("#b3261e")), inset: 0.75em, above: 1em, below: 0.9em,
  { set list(spacing: 0.5em); set par(spacing: 0.55em); body },
)
#let subhead(body) = block(above: 1.2em, below: 0.55em, sticky: true, text(1.1em, rgb("#1d3557"), body))
#let entry(body) = block(stroke: (left: 1pt + luma(190)), inset: (left: 9pt, y: 2pt), above: 1.1em, {
  set par(spacing: 0.62em)
  set list(spacing: 0.62em)
  text(10pt, body)
})
// Its tables are as large as the text around them.
#let overview(body) = context {
  let size = text.size
  show table: set text(size)
  show block: set block(above: 0.7em, below: 0.7em)
  set table(inset: (x: 0.3em, y: 0.42em))
  body
}
