{{/* The origin, as a browser spells it. */}}
{{- define "cronward.dashboard.url" -}}
{{- $given := required "dashboard.url is required with dashboard.enabled: pass --set dashboard.url=https://HOST, or http://localhost:8081 for a port-forward" .Values.dashboard.url }}
{{- $url := trimSuffix "/" $given | lower }}
{{- if not (regexMatch `^https?://[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:\d{1,5})?$` $url) }}
{{- fail (printf "dashboard.url is %q, but the dashboard needs a host of its own and no path: pass --set dashboard.url=https://HOST" $given) }}
{{- end }}
{{- if not (regexMatch `^(https://|http://(localhost|127\.0\.0\.1)(:|$))` $url) }}
{{- fail (printf "dashboard.url is %q, but plain http would expose logins: use https, or http://localhost:8081 for a port-forward" $given) }}
{{- end }}
{{- trimSuffix (ternary ":443" ":80" (hasPrefix "https:" $url)) $url }}
{{- end }}

{{/* For an Ingress or an HTTPRoute. */}}
{{- define "cronward.dashboard.host" -}}
{{- $host := (include "cronward.dashboard.url" . | urlParse).hostname }}
{{- if regexMatch `^[\d.]+$` $host }}
{{- fail (printf "dashboard.url has the address %s, but an Ingress or an HTTPRoute needs a name: pass --set dashboard.url=https://HOST" $host) }}
{{- end }}
{{- $host }}
{{- end }}

{{/* The login's settings as JSON, with the defaults that reused values lack. */}}
{{- define "cronward.dashboard.oidc" -}}
{{- $defaults := dict "usernameClaim" "email" "groupsClaim" "groups" "scopes" (list "openid" "email" "profile") }}
{{- $oidc := merge (dict) (.Values.dashboard.oidc | default dict) $defaults }}
{{- range list "issuer" "clientId" "existingSecret" }}
{{- if not (get $oidc .) }}
{{- fail (printf "dashboard.oidc.%s is required, since the dashboard has no access without a login: register a client at your OpenID provider, and set dashboard.oidc.issuer, clientId and existingSecret" .) }}
{{- end }}
{{- end }}
{{- if not (regexMatch `^https://[^\s/?#@]+[^\s?#@]*$` $oidc.issuer) }}
{{- fail "dashboard.oidc.issuer must be an https URL: copy the issuer from your provider's /.well-known/openid-configuration, and put a private authority in privateCa" }}
{{- end }}
{{- range list "usernamePrefix" "groupsPrefix" }}
{{- $prefix := get $oidc . }}
{{- if not $prefix }}
{{- fail (printf "dashboard.oidc.%s is required, so that no name from the provider can pass for one of the cluster's own: pass --set dashboard.oidc.%s=oidc:" . .) }}
{{- end }}
{{- /* After the prefix "sys", the provider's "tem:masters" would be Kubernetes' own too. */}}
{{- if or (hasPrefix "system:" $prefix) (hasPrefix $prefix "system:") }}
{{- fail (printf "dashboard.oidc.%s is %q, but names that begin with system: are Kubernetes' own: pass --set dashboard.oidc.%s=oidc:" . $prefix .) }}
{{- end }}
{{- end }}
{{- omit $oidc "existingSecret" | toJson }}
{{- end }}

{{/* What the server reads from DASHBOARD. */}}
{{- define "cronward.dashboard.settings" -}}
{{- $url := include "cronward.dashboard.url" . }}
{{- $oidc := include "cronward.dashboard.oidc" . | fromJson }}
{{- dict "url" $url "actions" (.Values.dashboard.actions | default false) "oidc" $oidc | toJson }}
{{- end }}
