package secret

import (
	"path"
	"slices"
	"strings"
)

// IsFile reports whether a path names a file whose purpose is to hold
// secrets. Templates such as .env.example, and source code, are not.
func IsFile(name string) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	ext := path.Ext(base)
	switch ext {
	case ".tfstate":
		return true
	case ".tfvars":
		return !isTemplate(base)
	case ".json", ".yaml", ".yml", ".toml", ".ini", ".xml", ".properties", ".txt", ".csv", ".cfg", ".conf":
		if isCredentialsName(strings.TrimSuffix(base, ext)) {
			return !isTemplate(base)
		}
	}
	switch base {
	case ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials", ".dockercfg",
		".s3cfg", ".boto", ".vault-token", ".secrets", "kubeconfig", "terraform.tfstate.backup":
		return true
	}
	switch parent := path.Base(path.Dir(name)); parent + "/" + base {
	case ".aws/credentials", ".gem/credentials", ".cargo/credentials", ".docker/config.json", ".kube/config":
		return true
	default:
		return parent == ".ssh" || parent == ".gnupg" || isEnvFile(base) || isKeyFile(base)
	}
}

// isKeyFile matches private keys and key stores, in lower case.
func isKeyFile(base string) bool {
	switch path.Ext(base) {
	case ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".keytab":
		return true
	}
	return slices.Contains([]string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk"}, base)
}

// isEnvFile matches .env, .env.local, prod.env and their kin, in lower case.
func isEnvFile(base string) bool {
	rest, found := strings.CutPrefix(base, ".env")
	named := found && (rest == "" || rest == "rc" || strings.ContainsAny(rest[:1], ".-_~")) ||
		strings.HasSuffix(base, ".env") && base != "go.env" || base == ".dev.vars" || base == ".flaskenv"
	return named && !isTemplate(base)
}

func isCredentialsName(stem string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(stem, "."), ".")
	switch first {
	case "secrets", "credentials", "service-account-key", "service_account", "serviceaccountkey", "application_default_credentials":
		return true
	}
	return strings.HasPrefix(first, "client_secret")
}

func isTemplate(base string) bool {
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "schema", "d"}, word)
	})
}
