-- Gives the templates' classes their meaning in Typst and in DOCX. In HTML, page.css does that.
local styled = {
  ["page-one"] = true, kicker = true, name = true, banner = true, verdict = true, facts = true, seal = true,
  lead = true, plate = true, finding = true, note = true, ["caption-line"] = true, ["legend-line"] = true,
  ["short-table"] = true, ["long-table"] = true, logo = true, contents = true,
}
local word_styles = {
  name = "Title", kicker = "Subtitle", banner = "Block Text", ["caption-line"] = "Table Caption",
  ["legend-line"] = "Image Caption", seal = "Compact", note = "Compact",
}

-- Typst reads these as shorthands, or as the start of a heading or a list, and pandoc leaves them be.
local live = { "%-[%-%?]", "%.%.%.", "^%-%d", "^=+$", "^[%-%+/]$", "^%d+%.$" }

function Str(word)
  for _, pattern in ipairs(FORMAT == "typst" and live or {}) do
    if word.text:find(pattern) then
      return pandoc.RawInline("typst", '#"' .. word.text:gsub('[\\"]', "\\%0") .. '";')
    end
  end
end

function Span(span)
  if span.classes[1] == "tag" and FORMAT == "typst" then
    span.content:insert(1, pandoc.RawInline("typst", "#tag["))
    span.content:insert(pandoc.RawInline("typst", "];"))
    return span.content
  end
end

function Div(div)
  local class = div.classes[1]
  if not styled[class] then return nil end
  if FORMAT == "typst" then
    div.content:insert(1, pandoc.RawBlock("typst", "#" .. class .. "["))
    div.content:insert(pandoc.RawBlock("typst", "]"))
    return div.content
  elseif FORMAT == "docx" then
    div.attributes["custom-style"] = word_styles[class]
    if class == "page-one" then
      div.content:insert(pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'))
    end
    return div
  end
end
