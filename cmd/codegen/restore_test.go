package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/codegen/codegen/internal/testkit/apitest"
	"github.com/codegen/codegen/internal/testkit/dynamotest"
)

func TestRestore(t *testing.T) {
	runEach(t, map[string]func(*testing.T, program){
		"File/FromTheOldStore":  func(t *testing.T, p program) { testMerge(t, p, restoreFile(t, p)) },
		"File/ByMargin":         func(t *testing.T, p program) { testMargin(t, p, restoreFile(t, p)) },
		"Table/FromTheOldStore": func(t *testing.T, p program) { testMerge(t, p, restoreTable(t, p)) },
		"Table/ByMargin":        func(t *testing.T, p program) { testMargin(t, p, restoreTable(t, p)) },
		"BackupWhenStopped":     testBackupWhenStopped,
		"BackupRefusals":        testBackupRefusals,
		"RecoverRefusals":       testRecoverRefusals,
	})
}

func restoreFile(t *testing.T, p program) *incident {
	old, restored := p.newStore(t), t.TempDir()
	i := &incident{
		old:      []string{"--data", old},
		restored: []string{"--data", restored},
		from:     []string{"--from-data", old},
	}
	i.unfold(t, p, func(s *service) {
		backup := filepath.Join(t.TempDir(), "nightly.db")
		i.underLoad(s, func() { p.succeeds(t, backup, "backup", backup, "--endpoint", s.URL) })
		if err := os.Rename(backup, filepath.Join(restored, "codegen.db")); err != nil {
			t.Fatal(err)
		}
	})
	return i
}

func restoreTable(t *testing.T, p program) *incident {
	endpoint, old := dynamotest.NewTable(t)
	_, restored := dynamotest.NewTable(t)
	i := &incident{
		old:      []string{"--table", old, "--dynamodb-endpoint", endpoint},
		restored: []string{"--table", restored, "--dynamodb-endpoint", endpoint},
		from:     []string{"--from-table", old},
	}
	// The copy is made at rest, since DynamoDB restores one point in time.
	i.unfold(t, p, func(*service) {
		client := dynamotest.Client(endpoint)
		for pages := dynamodb.NewScanPaginator(client, &dynamodb.ScanInput{TableName: &old}); pages.HasMorePages(); {
			page, err := pages.NextPage(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, item := range page.Items {
				_, err := client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &restored, Item: item})
				if err != nil {
					t.Fatal(err)
				}
			}
		}
	})
	return i
}

func testMerge(t *testing.T, p program, i *incident) {
	i.expectRefusal(t, p)
	p.succeeds(t, "The old store is retired", i.recover(i.from...)...)
	p.succeeds(t, "needs no recovery", i.recover(i.from...)...)

	s := p.serve(t, i.restored...)
	i.traffic(s, 60)
	// Every key replays, and the gapless rule has lost no number.
	i.settle(s, i.rules[0])
	s.Do(t, apitest.Generate, i.createdLater.Request()).WantText(t, i.createdLater.Code+"0002")
	s.Do(t, apitest.Generate, i.idleAtBackup.Request()).WantText(t, i.idleAtBackup.Code+"00000002")

	if reply := p.serve(t, i.old...).Do(t, apitest.Generate, i.rules[0].Request()); reply.Status != 503 {
		t.Errorf("the retired store answered %d %s", reply.Status, reply.Body)
	}
}

func testMargin(t *testing.T, p program, i *incident) {
	i.expectRefusal(t, p)
	output := p.succeeds(t, "Lost since the backup", i.recover("--margin", "01000000")...)
	expectMention(t, output, "No counter moved by more than 1000000")
	p.succeeds(t, `"recovered": false`, i.recover("--margin", "1000000", "--json")...)

	s := p.serve(t, i.restored...)
	for _, o := range i.keyedBeforeBackup {
		if !i.place(s, o) {
			t.Fatalf("%+v got no answer", o)
		}
	}
	i.traffic(s, 60)
	s.Do(t, apitest.Generate, i.idleAtBackup.Request()).WantText(t, i.idleAtBackup.Code+"01000001")
	later := s.NewRule(t, 8)
	s.Do(t, apitest.Generate, later.Request()).WantText(t, later.Code+"01000001")
}
