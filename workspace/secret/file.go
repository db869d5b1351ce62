package secret

import (
	"path"
	"slices"
	"strings"
)

// IsFile reports whether a path names a file whose purpose is to hold
// secrets. Templates such as .env.example, and source code, are not.
func IsFile(name string) bool {
	dir, base := path.Split(name)
	base = strings.ToLower(base)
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
	switch parent := path.Base(dir); {
	case parent[0] != '.':
	case strings.EqualFold(parent, ".ssh"), strings.EqualFold(parent, ".gnupg"), slices.Contains([]string{
		".aws/credentials", ".gem/credentials", ".cargo/credentials", ".docker/config.json", ".kube/config",
	}, strings.ToLower(parent)+"/"+base):
		return true
	}
	return isEnvFile(base) || isKeyFile(base)
}

// IsSource reports whether a path names a secret file that holds settings, whose
// values are to be masked everywhere. Those of dependencies and tests are made up.
func IsSource(name string) bool {
	return IsFile(name) && !isKeyFile(strings.ToLower(path.Base(name))) && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains([]string{"node_modules", "vendor", "testdata", "fixtures", "__fixtures__"}, part)
	})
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
