# Copied beside each generated source. The styling files come from templates/, or from a team's own folder.
engine: markdown
lang: en-GB
syntax-highlighting: none
filters: [status.lua, page.lua]
reference-doc: reference.docx
format:
  html:
    template: page.html
    css: [page.css, status.css]
    theme: none
    minimal: true
    embed-resources: true
    html-math-method: mathml
    default-image-extension: svg
    number-sections: true
    number-depth: 1
    toc-depth: 1
  typst:
    template: page.typ
    default-image-extension: svg
  docx:
    default-image-extension: png
    number-sections: true
    number-depth: 1
    toc: false
