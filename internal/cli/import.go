package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/codegen/codegen/internal/cli/javaimport"
	"github.com/codegen/codegen/internal/envname"
)

type importFlags struct {
	rules, sequences string
	timeZone         string
	defaultTenant    bool
	dryRun           bool
	options          javaimport.Options
	connection       connectionFlags
	output           outputFlags
}

func init() { register(newImportCommand) }

func newImportCommand() *cobra.Command {
	var flags importFlags
	command := &cobra.Command{
		Use:   "import --rules FILE --sequences FILE --time-zone ZONE (--tenant NAME | --default-tenant)",
		Short: "Continue the numbering of the Java service, from exports of its tables",
		Long: `Continue the numbering of the Java service, from CSV or JSON exports of its tables
base_code_rule and base_code_sequence. Stop that service before you export them.

Every row is checked first, and nothing is written unless all are sound. Counters
only rise, and a rule that is there already is left as it is, so the command is
safe to repeat. If it is interrupted, run it again before you switch callers over.`,
		Example: "  codegen import --rules rules.tsv --sequences sequences.tsv --time-zone Asia/Shanghai " +
			"--default-tenant --dry-run\n" +
			"  codegen import --rules rules.csv --sequences sequences.csv --time-zone Asia/Shanghai " +
			"--tenant 1 --encoding gbk",
		Args: namedArgs(),
		RunE: func(command *cobra.Command, _ []string) error { return flags.run(command) },
	}
	set := command.Flags()
	set.StringVar(&flags.rules, "rules", "", "`FILE` exported from base_code_rule")
	set.StringVar(&flags.sequences, "sequences", "", "`FILE` exported from base_code_sequence")
	set.StringVar(&flags.timeZone, "time-zone", "", "IANA `ZONE` of the Java service, such as Asia/Shanghai")
	set.BoolVar(&flags.defaultTenant, "default-tenant", false, "import for callers that name no tenant")
	set.BoolVar(&flags.dryRun, "dry-run", false, "check, and show what would be imported")
	set.StringVar(&flags.options.Encoding, "encoding", "utf-8",
		"`NAME` of the encoding of files with no byte-order mark, such as gbk")
	set.StringSliceVar(&flags.options.Skip, "skip-rule", nil,
		"leave out the rule with this `CODE`, and its counters; may be repeated")
	set.StringSliceVar(&flags.options.AllowRepeats, "allow-repeats", nil,
		"import the rule with this `CODE` although it can repeat a code; may be repeated")
	flags.connection.addTo(command)
	flags.output.addTo(command)
	set.Lookup("tenant").Usage = "import for the tenant `NAME`; $" + envname.Tenant + " is not read"
	return command
}

// check requires the flags that have no default, since a wrong guess would repeat codes.
func (f *importFlags) check() error {
	switch {
	case f.rules == "" || f.sequences == "":
		return errors.New("give --rules and --sequences, the exports of base_code_rule and base_code_sequence")
	case f.timeZone == "":
		return errors.New("give --time-zone, the zone of the Java service's JVM, such as Asia/Shanghai: " +
			"it decides when a day's counter starts")
	case f.defaultTenant == f.connection.given("tenant"):
		return errors.New("give either --tenant NAME or --default-tenant: " +
			"callers reach only the counters of their own tenant")
	}
	return nil
}

func (f *importFlags) run(command *cobra.Command) error {
	if err := f.check(); err != nil {
		return err
	}
	// Mark --tenant as given, even if it is empty, so that the environment's tenant is ignored.
	if err := command.Flags().Set("tenant", f.connection.tenant); err != nil {
		return err
	}
	plan, err := f.read()
	if err != nil {
		return err
	}
	err = f.checkAndApply(command, plan)
	if err == nil && len(plan.Problems) > 0 {
		err = fmt.Errorf("nothing was imported; problems found: %d", len(plan.Problems))
	}
	return errors.Join(err, f.report(command, plan, err == nil))
}

func (f *importFlags) read() (*javaimport.Plan, error) {
	zone, err := timeZone(f.timeZone)
	if err != nil {
		return nil, err
	}
	if f.options.Zone, err = time.LoadLocation(zone); err != nil {
		return nil, err
	}
	rules, err := os.Open(f.rules)
	if err != nil {
		return nil, fmt.Errorf("--rules: %w", err)
	}
	defer rules.Close()
	sequences, err := os.Open(f.sequences)
	if err != nil {
		return nil, fmt.Errorf("--sequences: %w", err)
	}
	defer sequences.Close()
	return javaimport.Read(
		javaimport.File{Name: f.rules, Content: rules},
		javaimport.File{Name: f.sequences, Content: sequences},
		f.options,
	)
}

func (f *importFlags) checkAndApply(command *cobra.Command, plan *javaimport.Plan) error {
	ctx := command.Context()
	service, err := f.connection.connect(ctx)
	if err != nil {
		return err
	}
	withProgress := func(description string, step func(done func()) error) error {
		bar := newProgress(command, description, int64(len(plan.Rules)))
		defer bar.Close()
		return step(func() { _ = bar.Add(1) })
	}
	err = withProgress("Checking", func(done func()) error { return plan.Check(ctx, service, done) })
	if err != nil || f.dryRun || len(plan.Problems) > 0 {
		return err
	}
	return withProgress("Importing", func(done func()) error { return plan.Apply(ctx, service, done) })
}
