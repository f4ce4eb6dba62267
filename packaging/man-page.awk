# Turns the text of --help into a manual page. Takes the variables name, summary and version.
function escaped(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/`/, "\\(ga", text)
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

function section(title) {
  if (title != current) print ".SH " toupper(title)
  current = title
}

BEGIN {
  printf ".TH %s 1 \"\" \"%s\"\n.nh\n.ad l\n", toupper(name), version
  printf ".SH NAME\n%s \\- %s\n", name, summary
}
sub(/^Usage: /, "") { section("Synopsis"); print escaped($0); section("Description"); next }
/^$/ { is_new_paragraph = 1; next }
/^[A-Z][a-z ]*:$/ { section(substr($0, 1, length($0) - 1)); is_new_paragraph = 0; next }
# The explanation of an entry goes on.
sub(/^     +/, "") { print escaped($0); next }
sub(/^  /, "") {
  if (current == "Description") section("Options")
  if (current == "Options" || current == "Commands") {
    width = match($0, /  +/) ? RSTART - 1 : length($0)
    # A term that fills its column has only one blank after it.
    if (width > 24 && substr($0, 25, 2) ~ /^ [A-Z]/) width = 24
    explanation = substr($0, width + 1)
    sub(/^ +/, "", explanation)
    printf ".TP\n\\fB%s\\fR\n", escaped(substr($0, 1, width))
    if (explanation != "") print escaped(explanation)
  } else {
    printf ".TP\n%s\n", escaped($0)
  }
  next
}
{
  if (current != "Description") section("Notes")
  if (is_new_paragraph) print ".PP"
  is_new_paragraph = 0
  print escaped($0)
}
END { print ".SH SEE ALSO\n.BR callscope (1),\nand the manual in share/doc/callscope." }
