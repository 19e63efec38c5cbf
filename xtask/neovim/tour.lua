-- Uses every feature of `tdgrok lsp` through Neovim's own client, and saves nothing.
-- xtask runs it with the manual's set-up lines, and puts a case of neovim.rs in $CASE.

local case = vim.json.decode(os.getenv('CASE') or '')
local longest_wait = 60000

local function check(what, holds, found)
  if not holds then
    error(what .. ': ' .. vim.inspect(found), 0)
  end
  io.stdout:write('ok: ' .. what .. '\n')
end

local function await(what, holds, found)
  check(what, vim.wait(longest_wait, holds, 10), found and found())
end

local function has(text, part)
  return text:find(part, 1, true) ~= nil
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function client()
  return vim.lsp.get_clients({ bufnr = 0, name = 'tdgrok' })[1]
end

local function open(path)
  vim.api.nvim_set_current_buf(vim.fn.bufadd(path))
  assert(vim.wait(longest_wait, client, 10), 'the server does not attach to ' .. path)
  vim.bo.readonly = false
  return vim.api.nvim_get_current_buf()
end

-- The cursor goes to the `|` of the last place that has this text.
local function point_at(marked)
  local before, after = marked:match('(.*)|(.*)')
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, false)
  for number = #lines, 1, -1 do
    local start = lines[number]:find(before .. after, 1, true)
    if start then
      return vim.api.nvim_win_set_cursor(0, { number, start - 1 + #before })
    end
  end
  error('there is no ' .. marked)
end

local function ask(method, more)
  local parameters = vim.lsp.util.make_position_params(0, client().offset_encoding)
  local reply = client():request_sync(method, vim.tbl_extend('force', parameters, more or {}), longest_wait)
  return reply.result, reply.err
end

local function hover(marked)
  point_at(marked)
  local text
  vim.wait(longest_wait, function()
    text = vim.tbl_get(ask('textDocument/hover') or {}, 'contents', 'value')
    return text and not has(text, 'still being evaluated')
  end, 50)
  return text or ''
end

local function check_hover(what, marked, parts)
  local text = hover(marked)
  check(what, vim.iter(parts):all(function(part) return has(text, part) end), text)
end

-- LLVM's own files have a few true warnings.
local function errors(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
end

local function problems(buffer)
  return vim.tbl_map(function(it) return it.message end, errors(buffer))
end

local function await_problem(what, buffer, part)
  await(what, function()
    local shown = table.concat(problems(buffer), '\n')
    return part and has(shown, part) or not part and shown == ''
  end, function() return problems(buffer) end)
end

vim.o.hidden, vim.o.virtualedit = true, 'onemore'
local buffer = open(case.file)
local length = vim.api.nvim_buf_line_count(buffer)
local function append(lines)
  vim.api.nvim_buf_set_lines(buffer, length, -1, false, lines)
end

local function check_completion(what, line, label)
  append({ line })
  point_at(line .. '|')
  local labels = vim.tbl_map(function(it) return it.label end, ask('textDocument/completion').items)
  check('completion of ' .. what, vim.tbl_contains(labels, label), labels)
end

local function navigation()
  check_hover('hover on a record', case.record.at, case.record.shows)
  check('no false errors', #errors() == 0, problems())

  local use = 'def Tour : ' .. case.class .. '<' .. case.arguments .. '>;'
  append({ use })
  point_at('Tour : |' .. case.class)
  vim.lsp.buf.definition()
  await('definition', function() return has(vim.api.nvim_get_current_line(), 'class ' .. case.class) end)
  open(case.file)
  point_at('Tour : |' .. case.class)
  local references = ask('textDocument/references', { context = { includeDeclaration = false } })
  check('references', #references == case.references + 1, #references)

  vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  local last_line = { start = { line = length, character = 0 }, ['end'] = { line = length, character = #use } }
  await('inlay hints', function()
    local hint = vim.lsp.inlay_hint.get({ bufnr = buffer, range = last_line })[1]
    return hint and hint.inlay_hint.label == case.parameter .. ':'
  end)
  vim.lsp.inlay_hint.enable(false, { bufnr = buffer })

  local found = client():request_sync('workspace/symbol', { query = case.symbol }, longest_wait).result
  check('workspace symbols', found[1].name == case.symbol, found[1])
  local folds = ask('textDocument/foldingRange')
  check('folding', #folds > 20, folds)
  open(case.including)
  local links = ask('textDocument/documentLink')
  check('include links', #links > 2 and vim.uv.fs_stat(vim.uri_to_fname(links[1].target)), links)
  open(case.file)
end

local function unfinished_text()
  check_completion('a class', 'def Tour : ' .. case.class:sub(1, -2), case.class)
  check_completion('a field after let', 'def Tour : ' .. case.class .. '<' .. case.arguments .. '> { let ', case.field)
  check_completion('a field after a dot', 'class Tour<' .. case.class .. ' it> { int x = it.', case.field)
  check_completion('a record', 'defvar tour = ' .. case.symbol:sub(1, -2), case.symbol)
  check_completion('a multiclass', 'multiclass Many { def a; } defm Tour : Man', 'Many')
  check_completion('an operator', 'defvar tour = !listc', 'listconcat')
  check_completion('a path', 'include "' .. case.include:sub(1, -5), vim.fs.basename(case.include))
  append({ 'def Tour : ' .. case.class .. '<' })
  point_at('Tour : ' .. case.class .. '<|')
  local help = ask('textDocument/signatureHelp')
  check('signature help', has(help.signatures[1].label, case.parameter) and help.activeParameter == 0, help)
end

local function computed_names()
  append({
    'multiclass Sizes<int divisor> {',
    '  foreach size = [8, 16] in def _#size : ' .. case.class .. '<' .. case.arguments .. '> { int Half = !div(size, divisor); }',
    '}',
    '/* é😀 */ defm Tour : Sizes<2>;',
  })
  check_hover('hover on a defm', 'defm |Tour', { 'Makes 2 records', 'Tour_8\nTour_16' })
  check_hover('hover on a field', 'int |Half', { '4  // Tour_8', '8  // Tour_16' })
  check_hover('hover on an argument', 'size, |divisor', { '2  // Tour_8 and 1 more' })
  local symbols = ask('textDocument/documentSymbol')
  check('document symbols', symbols[#symbols].children[2].name == 'Tour_16', symbols[#symbols])

  point_at('defm |Tour')
  vim.lsp.buf.code_action({ apply = true })
  await('the evaluated record', function() return has(text_of(0), 'def Tour_16 {') end)
  open(case.file)

  point_at('size, |divisor')
  vim.lsp.buf.rename('by')
  await('rename', function() return has(text_of(buffer), 'Sizes<int by>') and has(text_of(buffer), 'size, by)') end)

  vim.api.nvim_buf_set_lines(buffer, -2, -1, false, { 'defm Tour : Sizes<2>; defvar tour = Tour_8;' })
  point_at('= |Tour_8')
  local _, refusal = ask('textDocument/rename', { newName = 'Other' })
  check('no rename of a pasted name', has(refusal.message, 'built by pasting'), refusal)

  vim.api.nvim_buf_set_lines(buffer, -2, -1, false, { 'defm Tour : Sizes<0>;' })
  await_problem('an error in a multiclass', buffer, 'divided by 0')
  local related = errors(buffer)[1].user_data.lsp.relatedInformation
  check('the defm as a related place', related[#related].location.range.start.line == length + 3, related)
end

local function mistakes()
  append({ '/* é😀 */ def Tour : ' .. case.class .. 'x<' .. case.arguments .. '>;' })
  await_problem('diagnostics', buffer, 'there is no class')
  point_at('Tour : |')
  vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })
  await_problem('quick fix', buffer, nil)

  local header = open(case.header.file)
  point_at(case.header.at)
  vim.api.nvim_put({ 'X' }, 'c', false, false)
  await_problem('an edit that breaks another file', buffer, case.header.breaks)
  vim.api.nvim_buf_delete(header, { force = true })
  await_problem('closing it unsaved', buffer, nil)
end

navigation()
unfinished_text()
computed_names()
mistakes()
