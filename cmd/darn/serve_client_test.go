package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"
)

// apiClient calls a `darn serve`, and holds every exchange to its OpenAPI file.
type apiClient struct {
	served
	cmd        *exec.Cmd
	url, token string
	spec       map[string]any
	succeeded  map[string]bool // by operationId
}

func (s served) serve(env ...string) *apiClient {
	c := &apiClient{served: s, cmd: s.command("serve", "--json", "--port", "0"), succeeded: map[string]bool{}}
	c.cmd.Env = append(c.cmd.Env, env...)
	out, err := c.cmd.StdoutPipe()
	s.must(errors.Join(err, c.cmd.Start()))
	var started struct {
		URL    string
		Source string `json:"token_source"`
	}
	s.must(json.NewDecoder(out).Decode(&started))
	token, _ := os.ReadFile(started.Source) // none if it is in the environment
	c.url, c.token = started.URL, strings.TrimSpace(string(token))
	text, err := os.ReadFile("../../internal/server/httpapi/openapi.yaml")
	s.must(errors.Join(err, yaml.Unmarshal(text, &c.spec)))
	return c
}

// send makes a request such as "GET /v1/runs". Headers are name and value in turn.
func (c *apiClient) send(line, body string, headers ...string) (*http.Response, error) {
	method, target, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(c.Context(), method, c.url+target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	request.Host = request.Header.Get("Host")
	return http.DefaultClient.Do(request)
}

func (c *apiClient) call(status int, line, body string, headers ...string) string {
	c.Helper()
	response, err := c.send(line, body, headers...)
	c.must(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if c.must(err); response.StatusCode != status {
		c.Fatalf("%s: status %d, want %d: %s", line, response.StatusCode, status, reply)
	}
	c.conforms(response, body, string(reply))
	return string(reply)
}

// start posts a task, chat or message, and returns the path of what that made.
func (c *apiClient) start(path, body string) string {
	c.Helper()
	status, kind := http.StatusAccepted, "/v1/jobs/"
	if path == "/v1/chats" {
		status, kind = http.StatusCreated, "/v1/chats/"
	}
	var made struct{ ID string }
	c.must(json.Unmarshal([]byte(c.call(status, "POST "+path, body)), &made))
	return kind + made.ID
}

func (c *apiClient) wait(job string) string {
	c.Helper()
	return c.call(http.StatusOK, "GET "+job+"?wait=true", "")
}

// listenUntil reads a job's events up to one of the given name, and hangs up.
func (c *apiClient) listenUntil(job, name string) (heard, lastID string) {
	response, err := c.send("GET "+job+"/events", "")
	c.must(err)
	defer response.Body.Close()
	for lines, found := bufio.NewScanner(response.Body), false; lines.Scan(); {
		line := lines.Text()
		if id, ok := strings.CutPrefix(line, "id: "); ok {
			lastID = id
		}
		if heard, found = heard+line+"\n", found || line == "event: "+name; found && line == "" {
			return heard, lastID
		}
	}
	c.Fatalf("no %s event in:\n%s", name, heard)
	return "", ""
}

func (c *apiClient) conforms(response *http.Response, body, reply string) {
	c.Helper()
	operation := c.operationFor(response.Request)
	if response.StatusCode >= 400 {
		c.fits(c.at(c.spec, "components", "responses", "Error", "content", "application/json", "schema"), reply)
		return
	}
	c.succeeded[operation["operationId"].(string)] = true
	c.parametersAreDescribed(operation, response.Request.URL.Query())
	if body != "" {
		c.fits(c.at(operation, "requestBody", "content", "application/json", "schema"), body)
	}
	described := c.at(operation, "responses", strconv.Itoa(response.StatusCode))
	if response.StatusCode == http.StatusNoContent {
		return
	}
	mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	switch schema := c.at(described, "content", mediaType, "schema"); mediaType {
	case "application/json":
		c.fits(schema, reply)
	case "text/event-stream":
		for frame := range strings.SplitSeq(strings.TrimSpace(reply), "\n\n") {
			if _, event, found := strings.Cut(frame, "\nevent: "); found {
				name, data, _ := strings.Cut(event, "\ndata: ")
				c.fits(c.at(c.spec, "components", "schemas", "Events", "properties", name), data)
			}
		}
	}
}

func (c *apiClient) parametersAreDescribed(operation map[string]any, given url.Values) {
	described, _ := operation["parameters"].([]any)
	for name := range given {
		if !slices.ContainsFunc(described, func(p any) bool { return c.at(p)["name"] == name }) {
			c.Fatalf("%s took the parameter %s, which is not described", operation["operationId"], name)
		}
	}
}

func (c *apiClient) operationFor(request *http.Request) map[string]any {
	parts := strings.Split(request.URL.Path, "/")
	if len(parts) > 3 {
		parts[3] = "{id}"
	}
	methods, _ := c.at(c.spec, "paths")[strings.Join(parts, "/")].(map[string]any)
	operation, _ := methods[strings.ToLower(request.Method)].(map[string]any)
	return operation
}

// at descends through the OpenAPI file, following references.
func (c *apiClient) at(node any, keys ...string) map[string]any {
	c.Helper()
	object := node.(map[string]any)
	if ref, ok := object["$ref"].(string); ok {
		object = c.at(c.spec, strings.Split(ref, "/")[1:]...)
	}
	if len(keys) == 0 {
		return object
	}
	if object[keys[0]] == nil {
		c.Fatalf("the OpenAPI file does not describe %v", keys)
	}
	return c.at(object[keys[0]], keys[1:]...)
}

func (c *apiClient) fits(schema map[string]any, text string) {
	c.Helper()
	var parsed jsonschema.Schema
	var value any
	raw, err := json.Marshal(c.closed(schema))
	c.must(errors.Join(err, json.Unmarshal(raw, &parsed), json.Unmarshal([]byte(text), &value)))
	resolved, err := parsed.Resolve(nil)
	c.must(err)
	if err := resolved.Validate(value); err != nil {
		c.Fatalf("%s\ndoes not fit the OpenAPI file: %v", text, err)
	}
}

// closed inlines a schema's references, and forbids the fields that it does not name.
func (c *apiClient) closed(node any) any {
	if _, isObject := node.(map[string]any); !isObject {
		return node
	}
	schema := map[string]any{}
	for key, value := range c.at(node) {
		if schema[key] = c.closed(value); key == "properties" {
			schema["additionalProperties"] = false
		}
	}
	return schema
}
