-- Page one's statuses and boxes, and the folding of long tables. status.typ and status.css give them their look.
local colours = {
  high = "B3261E", medium = "9A5700", low = "9A5700", waived = "555A63", clear = "1B6E3C", partial = "555A63",
  unchecked = "555A63",
}
local styled = { urgent = true, overview = true, subhead = true, entry = true }
local word_styles = { urgent = "Block Text", subhead = "Table Caption" }

function Span(span)
  if span.classes[1] ~= "status" then return nil end
  local colour, mark, words = colours[span.classes[2]], pandoc.utils.stringify(span):match("^(%S+) (.*)$")
  if FORMAT == "typst" then
    return pandoc.RawInline("typst", ('#status("%s", "%s", "%s");'):format(colour, mark, words))
  elseif FORMAT == "docx" then
    local run = '<w:r><w:rPr><w:b/><w:color w:val="%s"/></w:rPr><w:t>%s %s</w:t></w:r>'
    return pandoc.RawInline("openxml", run:format(colour, mark, words))
  end
end

function Div(div)
  local class = div.classes[1]
  if class == "long-table" and FORMAT:match("html") then
    local last = div.content[#div.content]
    local summary = ("<details><summary>Show its %d rows</summary>"):format(#last.bodies[1].body)
    div.content:insert(#div.content, pandoc.RawBlock("html", summary))
    div.content:insert(pandoc.RawBlock("html", "</details>"))
    return div
  elseif styled[class] and FORMAT == "typst" then
    div.content:insert(1, pandoc.RawBlock("typst", "#" .. class .. "["))
    div.content:insert(pandoc.RawBlock("typst", "]"))
    return div.content
  elseif styled[class] and FORMAT == "docx" then
    div.attributes["custom-style"] = word_styles[class]
    return div
  end
end

function Pandoc(document)
  if FORMAT == "typst" then
    document.blocks:insert(1, pandoc.RawBlock("typst", '#import "status.typ": *'))
    return document
  end
end
