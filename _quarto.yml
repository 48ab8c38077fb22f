# Copied beside each generated source. The styling files come from templates/, or from a team's own folder.
engine: markdown
lang: en-GB
syntax-highlighting: none
filters: [page.lua]
format:
  html:
    template: page.html
    css: page.css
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
