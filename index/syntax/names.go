package syntax

import "strings"

// splitQualified splits a name such as List<T>::at or Cart.prototype.clear
// into its dotted qualifier and its bare name.
func splitQualified(name string) (qualifier, bare string) {
	if at := strings.Index(name, "operator"); at >= 0 && at+8 < len(name) && !isWord(name[at+8]) && name[at+8] != '.' {
		name, bare = name[:at], name[at:]
		if parameters := strings.LastIndex(bare, "("); parameters > len("operator ") {
			bare = bare[:parameters]
		}
	}
	var parts []string
	for part := range strings.FieldsFuncSeq(withoutTypeArguments(name), func(c rune) bool { return c == '.' || c == ':' }) {
		parts = append(parts, strings.TrimSpace(part))
	}
	if bare == "" && len(parts) > 0 {
		parts, bare = parts[:len(parts)-1], parts[len(parts)-1]
	}
	if bare == "prototype" && len(parts) > 0 { // Cart.prototype = {...}
		parts, bare = parts[:len(parts)-1], parts[len(parts)-1]
	}
	for _, part := range parts {
		switch part {
		case "prototype", "exports", "module", "this": // JavaScript's ways to say "member of"
		default:
			qualifier = dotted(qualifier, part)
		}
	}
	return qualifier, bare
}

func withoutTypeArguments(name string) string {
	open := 0
	return strings.Map(func(c rune) rune {
		switch {
		case c == '<':
			open++
		case c == '>' && open > 0:
			open--
		case open == 0:
			return c
		}
		return -1
	}, name)
}

func dotted(parent, name string) string {
	if parent == "" || name == "" {
		return parent + name
	}
	return parent + "." + name
}

func unquoted(name string) string {
	if len(name) >= 2 && name[0] == name[len(name)-1] && strings.IndexByte("\"'`", name[0]) >= 0 {
		return name[1 : len(name)-1]
	}
	return name
}

func inCapitals(name string) bool {
	return name == strings.ToUpper(name) && name != strings.ToLower(name)
}
