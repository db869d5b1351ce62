package config

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func atLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least {
			return 0, fmt.Errorf("use a whole number, %d or more", least)
		}
		return n, nil
	}
}

func between(least, most float64) func(string) (float64, error) {
	return func(text string) (float64, error) {
		if n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); err == nil && n >= least && n <= most {
			return n, nil
		}
		return 0, fmt.Errorf("use a number from %g to %g", least, most)
	}
}

// tokenCount reads 8192, 8,192, 8_192 and 8k alike. Zero leaves the choice to darn.
func tokenCount(text string) (int, error) {
	digits, thousands := strings.CutSuffix(strings.ToLower(text), "k")
	n, err := strconv.ParseUint(strings.NewReplacer(",", "", "_", "").Replace(digits), 10, 24)
	if err != nil {
		return 0, errors.New("use a number of tokens, such as 8192 or 8k")
	}
	if thousands {
		n *= 1024
	}
	return int(n), nil
}

// duration reads 90s, 10m, 1h30m and "10 min"; a bare number is seconds.
func duration(text string) (time.Duration, error) {
	text = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m", "mins", "m", "min", "m",
		"seconds", "s", "second", "s", "secs", "s", "sec", "s", "none", "0").Replace(strings.ToLower(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("use a time such as 90s, 10m or 1h30m")
	}
	return d, nil
}

func positiveDuration(text string) (time.Duration, error) {
	d, err := duration(text)
	if err == nil && d == 0 {
		return 0, errors.New("use a time above zero, such as 10m")
	}
	return d, err
}

func boolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, errors.New("use true or false")
}

func level(text string) (slog.Level, error) {
	switch strings.ToUpper(text) {
	case "DEBUG", "TRACE":
		return slog.LevelDebug, nil
	case "INFO":
		return slog.LevelInfo, nil
	case "WARN", "WARNING":
		return slog.LevelWarn, nil
	case "ERROR", "CRITICAL", "FATAL":
		return slog.LevelError, nil
	}
	return 0, errors.New("use DEBUG, INFO, WARN or ERROR")
}

func port(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 16)
	if err != nil || n == 0 {
		return 0, errors.New("a port is a number from 1 to 65535")
	}
	return int(n), nil
}

// absolute resolves a path from the current folder, and expands a leading ~.
func absolute(path string) (string, error) {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		path = home + path[1:]
	}
	return filepath.Abs(path)
}

func folder(path string) (string, error) {
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", errors.New("there is no such folder; create it, or name another")
	}
	return path, nil
}

// listOf reads a comma-separated list.
func listOf[T any](parse func(string) (T, error)) func(string) ([]T, error) {
	return func(text string) ([]T, error) {
		var list []T
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item == "" {
				continue
			}
			parsed, err := parse(item)
			if err != nil {
				return nil, err
			}
			list = append(list, parsed)
		}
		return list, nil
	}
}

// program keeps a bare name, for PATH, and makes a path absolute.
func program(text string) (string, error) {
	if filepath.Base(text) == text {
		return text, nil
	}
	return absolute(text)
}
