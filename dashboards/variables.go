package dashboards

import (
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"

	"github.com/smfarm/smfarm/store"
)

type variable = cog.Builder[dashboard.VariableModel]

// metrics are the choices that the queries know: scores of a design, then results of one workload.
var metrics = []string{
	"speedup", "area_mm2", "chip_area_mm2", "energy_j", "chip_power_w",
	"ipc", "cycles", "chip_gflops", "chip_dram_gbps",
}

// campaignVariable is read again at every refresh, so that a dashboard that was opened on an empty
// farm finds the first campaign.
func campaignVariable() variable {
	return queryVariable("campaign", "Campaign", "campaign_names").Refresh(dashboard.VariableRefreshOnTimeRangeChanged)
}

// heldVariable names the design whose values a chart keeps for the parameters that it does not show.
func heldVariable() variable {
	return queryVariable("held", "Other parameters as in design", "design_numbers").AllowCustomValue(true).
		Description("The recommended design and the front are listed. Type any other number.")
}

func workloadVariable() variable { return queryVariable("workload", "Workload", "workload_names") }

func metricVariable() variable {
	options := make([]dashboard.VariableOption, len(metrics))
	for i, metric := range metrics {
		options[i] = option(metric, i == 0)
	}
	return dashboard.NewCustomVariableBuilder("metric").Label("Metric").AllowCustomValue(false).
		Description("The last four are those of the chosen workload; the others are over all workloads.").
		Values(dashboard.StringOrMap{String: new(strings.Join(metrics, ","))}).Options(options).Current(options[0])
}

// queryVariable offers the column "choice" of a query, and picks its first row. Grafana fails on a
// variable that gets no rows.
func queryVariable(name, label, query string) *dashboard.QueryVariableBuilder {
	sql, err := store.NonEmptyPanelSQL(query, "", "choice")
	builder := dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(dataSource()).
		Query(dashboard.StringOrMap{String: &sql}).Refresh(dashboard.VariableRefreshOnDashboardLoad)
	if err != nil {
		builder.RecordError(name, err)
	}
	return builder
}

func option(value string, selected bool) dashboard.VariableOption {
	text := dashboard.StringOrArrayOfString{String: &value}
	return dashboard.VariableOption{Selected: &selected, Text: text, Value: text}
}
