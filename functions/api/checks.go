package api

import (
	"net/http"

	"github.com/indexpacer/indexpacer/functions/reply"
	"github.com/indexpacer/indexpacer/shared/config"
	"github.com/indexpacer/indexpacer/shared/doctor"
)

// Checks examines the set-up as the app's own identity, which nobody outside can.
// It goes round the engine, to try each connection by itself.
func Checks(settings config.Settings, credentials config.Credentials, w http.ResponseWriter, r *http.Request) error {
	return reply.JSON(w, http.StatusOK, doctor.Examine(r.Context(), settings, reply.Param(r, "service"), credentials))
}
