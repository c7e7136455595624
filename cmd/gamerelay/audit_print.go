package main

import (
	"fmt"
	"strings"

	"gamerelay/index/audit"
)

func describeAudit(report audit.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n\n", strings.ToUpper(string(report.Verdict)), report.Verdict.Meaning())
	fmt.Fprintf(&text, "Game           %s\nGM             %s\nRounds         %d\nMoves checked  %d\n",
		report.GameID, report.GM, report.Rounds, report.MovesChecked)
	for _, finding := range report.Findings {
		fmt.Fprintf(&text, "\n%s (%s)\n  %s\n", finding.Severity, finding.Code, finding.Detail)
		for _, id := range finding.Events {
			fmt.Fprintf(&text, "  event %s\n", id)
		}
	}
	if report.MoreFindings > 0 {
		fmt.Fprintf(&text, "\nFindings like these that are not listed: %d\n", report.MoreFindings)
	}
	text.WriteString("\nNot checked:\n")
	for _, gap := range report.NotChecked {
		fmt.Fprintf(&text, "  - %s\n", gap)
	}
	return text.String()
}
