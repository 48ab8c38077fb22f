// The PDF's design. page.lua turns each class of the templates into the function of that name.
#let accent = rgb("#1d3557")
#let soft = luma(85)

#set document(title: [$running$])
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "GB", hyphenate: false, ligatures: false)
#set smartquote(enabled: false)
#set par(leading: 0.58em, spacing: 1.05em)
#set page(
  paper: "a4",
  margin: (x: 22mm, top: 24mm, bottom: 22mm),
  header: context {
    set text(8.5pt, soft)
    let here = here().page()
    let sections = query(heading.where(level: 1)).filter(each => each.location().page() <= here)
    let starting = sections.filter(each => each.location().page() == here and each.location().position().y < 40mm)
    let earlier = sections.filter(each => each.location().page() < here)
    if starting.len() > 0 { starting.first().body } else if earlier.len() > 0 { earlier.last().body }
    h(1fr)
    [$running$]
  },
  footer: context align(right, text(8.5pt, soft, counter(page).display("1 of 1", both: true))),
)
#set heading(numbering: (..levels) => if levels.pos().len() == 1 { str(levels.pos().first()) })
#show heading.where(level: 1): set text(14pt, accent)
#show heading.where(level: 1): set block(above: 2em, below: 0.8em)
#show heading.where(level: 2): it => block(above: 1.4em, below: 0.7em, sticky: true, text(11pt, it.body))
#show raw: set text(0.95em)
// A name or digest that is wider than its line breaks, at punctuation if it can, with no character added to it.
#show regex("[^\s]{17,}"): it => box(it.text.matches(regex("[^-+:._/]+[-+:._/]?|[-+:._/]")).map(part => box(
  if part.text.len() <= 10 { part.text } else { part.text.clusters().map(box).join() },
)).join())

#set table(inset: (x: 4pt, y: 3.4pt), stroke: (_, y) => (top: if y == 0 { 0.8pt } else if y > 1 { 0.25pt + luma(215) }))
#set table.hline(stroke: 0.45pt)
#set table.cell(breakable: false)
#show table: set text(8.5pt, number-width: "tabular")
#show table: set par(leading: 0.45em)
#show table.cell.where(y: 0): it => { set text(weight: "bold"); align(bottom, it) }
#show table: it => block(stroke: (bottom: 0.8pt), it)

#let short-table(body) = block(breakable: false, above: 1.3em, below: 1.3em, body)
#let long-table(body) = block(above: 1.3em, below: 1.3em, body)
#let caption-line(body) = block(sticky: true, below: 0.6em, text(9pt, body))
#let legend-line(body) = block(above: 0.4em, text(9pt, body))
#let plate(body) = block(breakable: false, above: 1.3em, below: 1.3em, body)
#let lead(body) = block(sticky: true, text(11pt, body))
#let tag(body) = block(above: 0.45em, text(0.88em, soft, body))
#let note(body) = text(9pt, soft, body)
#let finding(body) = block(breakable: false, stroke: (left: 1pt + luma(190)), inset: (left: 9pt, y: 2pt), above: 1.1em, {
  set par(spacing: 0.62em)
  set text(10pt)
  body
})
#show link: set text(accent)
#let contents(body) = {
  set text(9.5pt)
  show outline.entry: set block(above: 0.5em)
  context {
    let entries = query(heading.where(level: 1))
    block(height: calc.ceil(entries.len() / 2) * 1.17em + 0.3em, below: 1em, columns(2, outline(title: none, depth: 1)))
  }
}

#let logo(body) = { set image(height: 11mm); align(right, body) }
#let kicker(body) = block(below: 0.9em, text(0.85em, soft, tracking: 0.08em, upper(body)))
#let name(body) = block(below: 0.9em, text(2.2em, accent, weight: "bold", { set par(leading: 0.3em); body }))
#let banner(body) = block(width: 100%, stroke: 1pt, inset: 0.7em, above: 1.2em, {
  set par(spacing: 0.55em)
  text(0.95em, weight: "bold", body)
})
#let verdict(body) = block(width: 100%, fill: luma(243), stroke: (left: 3pt + accent), inset: 1em, above: 1.2em, below: 1.2em, {
  show strong: set text(1.25em)
  body
})
#let facts(body) = {
  show terms: list => grid(
    columns: (7.6em, 1fr),
    inset: (y: 0.5em),
    stroke: (bottom: 0.3pt + luma(200)),
    ..list.children.map(each => (text(accent, weight: "bold", each.term), { set par(spacing: 0.62em); each.description })).flatten(),
  )
  body
}
#let seal(body) = block(above: 1.3em, text(0.85em, soft, body))
// Page one stays one page: its type shrinks until it fits.
#let page-one(body) = {
  layout(room => {
    let size = 11pt
    while size > 5pt and measure(block(width: room.width, text(size, body))).height > room.height { size -= 0.25pt }
    text(size, body)
  })
  pagebreak(weak: true)
}

$body$
