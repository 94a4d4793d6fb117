package dashboards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	gapi "github.com/grafana/grafana-api-golang-client"

	"github.com/smfarm/smfarm/store"
)

// A Grafana is a server and a way to sign in to it: a service account's token, or else a user
// and password.
type Grafana struct {
	URL                   string
	Token, User, Password string
}

// Push creates or replaces the folder, the data source and the dashboards. It is safe to repeat.
func Push(ctx context.Context, grafana Grafana, source store.Reader) error {
	client, err := gapi.New(grafana.URL, gapi.Config{Client: &http.Client{Transport: &transport{ctx, grafana}}})
	if err != nil {
		return err
	}
	if err := ensureFolder(client); err != nil {
		return explain("the folder", err)
	}
	if err := ensureDataSource(client, source); err != nil {
		return explain("the data source", err)
	}
	for _, page := range pages() {
		if err := upload(client, page); err != nil {
			return explain(fmt.Sprintf("the dashboard %q", page.title), err)
		}
	}
	return nil
}

func ensureFolder(client *gapi.Client) error {
	_, err := client.FolderByUID(folderUID)
	// To all but administrators, Grafana says of a missing folder that access is denied.
	if code := statusOf(err); code != http.StatusNotFound && code != http.StatusForbidden {
		return err
	}
	_, err = client.NewFolder("smfarm", folderUID)
	if isConflict(err) { // made meanwhile, perhaps by an attempt whose answer was lost
		if _, again := client.FolderByUID(folderUID); again == nil {
			return nil
		}
	}
	return err
}

func ensureDataSource(client *gapi.Client, source store.Reader) error {
	wanted := &gapi.DataSource{
		UID: dataSourceUID, Name: "smfarm", Type: dataSourceType, Access: "proxy",
		URL: source.Address, User: source.User, Database: source.Database,
		// Grafana 12.2 and later read the database's name only from here.
		JSONData:       map[string]any{"database": source.Database, "sslmode": source.SSLMode, "postgresVersion": source.ServerVersion / 10000 * 100},
		SecureJSONData: map[string]any{"password": source.Password},
	}
	if source.RootCertificate != "" {
		wanted.JSONData["tlsConfigurationMethod"] = "file-content"
		wanted.SecureJSONData["tlsCACert"] = source.RootCertificate
	}
	existing, err := client.DataSourceByUID(dataSourceUID)
	if statusOf(err) == http.StatusNotFound {
		_, refused := client.NewDataSource(wanted)
		if !isConflict(refused) {
			return refused
		}
		if existing, err = client.DataSourceByUID(dataSourceUID); err != nil {
			return refused
		}
	}
	if err != nil {
		return err
	}
	wanted.ID, wanted.IsDefault = existing.ID, existing.IsDefault
	return client.UpdateDataSourceByUID(wanted)
}

func upload(client *gapi.Client, page page) error {
	text, err := page.marshal()
	if err != nil {
		return err
	}
	request := gapi.Dashboard{FolderUID: folderUID, Overwrite: true, Message: "smfarm dashboards push"}
	if err := json.Unmarshal(text, &request.Model); err != nil {
		return err
	}
	_, err = client.NewDashboard(request)
	return err
}

// explain says what the user can do about a failure to push something.
func explain(what string, err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	var advice string
	switch statusOf(err) {
	case http.StatusUnauthorized:
		advice = "The token or password is missing, wrong or expired."
	case http.StatusForbidden:
		advice = "This account lacks permission. It needs the Admin role of its organisation, because it writes a data source."
	case http.StatusNotFound:
		advice = "Is this the address of Grafana, with its path if it has one?"
	case http.StatusConflict, http.StatusPreconditionFailed:
		advice = "This is a version conflict: someone changed it at the same moment, or something else has its name. " +
			"Push again; if that fails too, rename or delete the other in Grafana."
	default:
		return fmt.Errorf("push %s to Grafana: %w", what, err)
	}
	return fmt.Errorf("push %s to Grafana: %w\n%s", what, err, advice)
}

// IsUnauthorized reports whether Push failed because Grafana did not accept the sign-in.
func IsUnauthorized(err error) bool { return statusOf(err) == http.StatusUnauthorized }

func isConflict(err error) bool {
	return statusOf(err) == http.StatusConflict || statusOf(err) == http.StatusPreconditionFailed
}
