package agent

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"darn/internal/llm"
)

// Latest is the ChatOptions.Resume of the conversation that was saved last.
const Latest = "latest"

const (
	chatsFolder = "chats"
	chatFormat  = 1
	typedFile   = "typed"
	mostTyped   = 500
)

// savedChat is the stored form of a conversation. Approvals are never part of it.
type savedChat struct {
	Format   int               `json:"format"`
	Messages []savedMessage    `json:"messages"`
	Seen     map[string]string `json:"seen"`
	News     []string          `json:"news,omitempty"`
	Calls    int               `json:"calls"`
}

type savedMessage struct {
	Role   string      `json:"role"`
	Text   string      `json:"text"`
	Calls  []savedCall `json:"calls,omitempty"`
	CallID string      `json:"call_id,omitempty"`
	Tool   string      `json:"tool,omitempty"`
}

type savedCall struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"` // as the model wrote them, so that the server's cache holds
}

// NewChatID makes an ID for a conversation, from the time.
func NewChatID() string {
	return time.Now().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

func (c *Chat) save() error {
	if !c.session.settings.ChatHistory || len(c.messages) == 0 {
		return nil
	}
	saved := savedChat{Format: chatFormat, Seen: c.seen, News: c.news, Calls: c.calls}
	for _, m := range c.messages { // their text was masked as it was added
		message := savedMessage{Role: m.Role, Text: m.Content, CallID: m.CallID, Tool: m.ToolName}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, savedCall{call.ID, call.Name, c.session.ws.Secrets().Mask(string(call.Arguments))})
		}
		saved.Messages = append(saved.Messages, message)
	}
	id := cmp.Or(c.id, c.nextID, NewChatID())
	err := c.session.store(id+".json", saved)
	if err == nil {
		c.id = id
	}
	return err
}

// nameNext refuses an ID that is no plain file name, or that would replace a conversation.
func (c *Chat) nameNext(id string) error {
	odd := strings.ContainsFunc(id, func(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if odd || id == Latest || id != "" && slices.Contains(c.session.savedChats(), id) {
		return fmt.Errorf("%w: cannot save a conversation as %q; give an unused ID of letters, digits and hyphens", ErrSetup, id)
	}
	c.nextID = id
	return nil
}

func (c *Chat) load(id string) error {
	ids := c.session.savedChats()
	switch {
	case len(ids) == 0:
		return fmt.Errorf("%w: no conversation is saved in this workspace; start one with `darn chat`", ErrSetup)
	case id == Latest:
		id = ids[0]
	case !slices.Contains(ids, id):
		return fmt.Errorf("%w: there is no conversation %s; the latest are %s", ErrSetup, id, strings.Join(ids[:min(5, len(ids))], ", "))
	}
	var saved savedChat
	if err := c.session.fetch(id+".json", &saved); err != nil {
		return fmt.Errorf("%w: the conversation %s cannot be read: %w; start a new one", ErrSetup, id, err)
	}
	if saved.Format != chatFormat {
		return fmt.Errorf("%w: the conversation %s has format %d, and this darn reads format %d; use the darn that saved it, or start a new one", ErrSetup, id, saved.Format, chatFormat)
	}
	c.id, c.news, c.calls = id, saved.News, saved.Calls
	maps.Copy(c.seen, saved.Seen)
	for _, m := range saved.Messages {
		message := llm.Message{Role: m.Role, Content: c.session.ws.Secrets().Mask(m.Text), CallID: m.CallID, ToolName: m.Tool}
		for _, call := range m.Calls {
			message.Calls = append(message.Calls, llm.ToolCall{ID: call.ID, Name: call.Tool, Arguments: json.RawMessage(call.Arguments)})
		}
		c.messages = append(c.messages, message)
	}
	return nil
}

// savedChats lists the conversations' IDs, the one saved last first.
func (s *Session) savedChats() []string {
	entries, _ := os.ReadDir(s.chatsPath()) // no folder, no conversations
	saved := map[string]time.Time{}
	for _, entry := range entries {
		id, isChat := strings.CutSuffix(entry.Name(), ".json")
		if info, err := entry.Info(); err == nil && isChat {
			saved[id] = info.ModTime()
		}
	}
	return slices.SortedFunc(maps.Keys(saved), func(a, b string) int { return cmp.Or(saved[b].Compare(saved[a]), strings.Compare(b, a)) })
}

// Typed lists what the user has entered at a chat's prompt, oldest first.
func (s *Session) Typed() (lines []string) {
	if s.settings.ChatHistory {
		_ = s.fetch(typedFile, &lines) // a list that cannot be read starts afresh
	}
	return lines
}

// AddTyped adds to Typed, with secrets masked.
func (s *Session) AddTyped(line string) error {
	const longest = 16 << 10
	if !s.settings.ChatHistory || len(line) > longest {
		return nil
	}
	s.ws.RefreshSecrets()
	lines := slices.Compact(append(s.Typed(), s.ws.Secrets().Mask(line)))
	return s.store(typedFile, lines[max(0, len(lines)-mostTyped):])
}

func (s *Session) chatsPath() string { return filepath.Join(s.ws.Root(), ".darn", chatsFolder) }

// store replaces a file in the chats' folder in one step, readable by the user alone.
func (s *Session) store(name string, value any) error {
	var content bytes.Buffer
	if err := json.NewEncoder(&content).Encode(value); err != nil {
		return err
	}
	dir, err := s.ws.StateDir(chatsFolder)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".new-")
	if err != nil {
		return err
	}
	_, err = temp.Write(content.Bytes())
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), filepath.Join(dir, name))
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error says more
	}
	return err
}

// fetch reads what store wrote. A clone can bring a .darn of its own, so it follows no link.
func (s *Session) fetch(name string, into any) error {
	path := filepath.Join(s.chatsPath(), name)
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	if resolved != path {
		return fmt.Errorf("%s is a link: %w", path, fs.ErrInvalid)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
