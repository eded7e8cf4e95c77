package redact

import (
	"iter"
	"strings"
	"sync"

	"github.com/supervisor/supervisor/internal/check/lazy"
	"github.com/supervisor/supervisor/internal/check/scrub"
)

// A vendorToken is known by how it starts.
type vendorToken struct {
	prefixes string // separated by spaces
	shortest int    // what follows the prefix
	others   string // what it holds besides letters and digits
}

// vendorTokens are those that [commonShapes] lack.
var vendorTokens = []vendorToken{
	{"ABIA ACCA A3T LTAI AKID", 16, ""},                                                 // AWS, Alibaba, Tencent
	{"ABSK bedrock-api-key- IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", 40, "+/="},         // AWS
	{"ya29. 1//0 GOCSPX-", 24, "_-."},                                                   // Google
	{"gldt- glrt- glptt- glcbt- glft- glimt- gloas- glsoat- glagent-", 20, "_-."},       // GitLab
	{"glffct- GR1348941", 20, "_-"},                                                     // GitLab
	{"xapp- xoxc- xoxd- xoxo- xoxe.", 20, "_-.%+/="},                                    // Slack
	{"whsec_ sk_prod_ rk_prod_ sq0atp- sq0csp- access_token$production$", 20, "_-$+/="}, // Stripe, Square, Braintree
	{"shpat_ shpca_ shppa_ shpss_ shippo_live_ shippo_test_ EZAK EZTK", 30, ""},         // Shopify, Shippo, EasyPost
	{"FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_", 12, "_-"},                      // Flutterwave, Duffel
	{"access-sandbox- access-development- access-production-", 36, "-"},                 // Plaid
	{"SG.", 40, "_-."}, // SendGrid
	{"xkeysib- xsmtpsib- re_ pat-na1- pat-eu1-", 30, "_-"},                          // Brevo, Resend, HubSpot
	{"EAAA EAAB EAAC EAAG EAAM", 56, "_-"},                                          // Square, Meta
	{"dop_v1_ doo_v1_ dor_v1_ fo1_ HRKU- nfp_ rnd_ vcp_ sbp_ sb_secret_", 26, "_-"}, // hosting
	{"fm1a_ fm1r_ fm2_ ops_eyJ glc_ eyJrIjoi sntrys_", 32, "_+/="},                  // Fly, 1Password, Grafana, Sentry
	{"glsa_ sntryu_ NRAK- NRII- NRJS- NRAA- dt0c01. phx_", 19, "_-."},               // monitoring
	{"sqa_ sqp_ squ_ sgp_ snyk_ CCIPAT_ bkua_ pul- pnu_ tfp_ rdme_", 36, "_-"},      // development services
	{"hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. sha256~", 24, "_-."},               // Vault, Doppler, OpenShift
	{"pypi-Ag rubygems_ CLOJARS_ dckr_pat_ dckr_oat_ AKCp cmVmdGtu", 24, "_-"},      // registries
	{"oy2 cio", 32, ""}, // NuGet, crates.io
	{"gsk_ r8_ pplx- api_org_ nvapi- tvly- lsv2_ pcsk_ xai- fw_ sk_", 24, "_-"}, // models
	{"lin_api_ lin_oauth_ ntn_ secret_ figd_ PMAK- CFPAT- fio-u-", 36, "_-"},    // Linear, Notion, Figma, Postman
	{"ATATT ATCTT ATBB", 28, "_-="},                                             // Atlassian
	{"pscale_tkn_ pscale_pw_ pscale_oauth_ dapi p8e- tskey-", 24, "_-"},         // databases, Adobe, Tailscale
	{"sl.", 100, "_-.="},         // Dropbox
	{"sk.eyJ", 40, "_-."},        // Mapbox
	{"AGE-SECRET-KEY-1", 50, ""}, // age
	// A private key in base64, as Kubernetes stores it.
	{"LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBFQyBQUklW LS0tLS1CRUdJTiBPUEVOU1NI", 40, "+/="},
}

var vendorsByInitial = sync.OnceValue(func() *[256][]vendorToken {
	var table [256][]vendorToken
	for _, v := range vendorTokens {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			table[prefix[0]] = append(table[prefix[0]], vendorToken{prefix, v.shortest, v.others})
		}
	}
	return &table
})

// prefixedTokens yields the [vendorTokens] that start a word.
func prefixedTokens(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		vendors := vendorsByInitial()
		for at := 0; at+20 < len(text); {
			switch {
			case text[at] == '\\' || text[at] == '%':
				at += max(escapeLength(text[at:]), 1)
			case !scrub.IsAlphanumericOr(text[at], ""):
				at++
			case text[at+1] == ' ' || text[at+2] == ' ' || text[at+3] == ' ' || text[at+4] == ' ': // too short
				at += strings.IndexByte(text[at:], ' ')
			default:
				end := tokenEnd(text, at, vendors[text[at]])
				if end > at && !yield(span{Start: at, End: end}) {
					return
				}
				at = max(end, scrub.RunEnd(text, at, "_"))
			}
		}
	}
}

// escapeLength measures the \n, \u003d or %3D that text starts with.
func escapeLength(text string) int {
	switch {
	case len(text) < 6:
	case text[0] == '%' && strings.Trim(text[1:3], digits+"ABCDEF") == "":
		return 3
	case text[0] == '\\' && text[1] == 'u':
		return 6
	case text[0] == '\\' && isOneOf(text[1], `nrt\`):
		return 2
	}
	return 0
}

func tokenEnd(text string, at int, candidates []vendorToken) int {
	for _, v := range candidates {
		if text[at+1] != v.prefixes[1] || !strings.HasPrefix(text[at:], v.prefixes) {
			continue
		}
		start := at + len(v.prefixes)
		opening := text[start:scrub.RunEnd(text[:min(start+200, len(text))], start, v.others)]
		if len(opening) >= v.shortest && !isWords(opening) {
			return len(strings.TrimRight(text[:scrub.RunEnd(text, start, v.others)], "."))
		}
	}
	return at
}

// isWords reports whether text could be a name such as secret_key_for_v2 or getAllThingsByName.
func isWords(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("_-./", r) }) {
		if len(part) >= 8 && strings.ContainsAny(part, digits) ||
			len(part) >= scrub.LongRun && !camelCase().MatchString(part) {
			return false
		}
	}
	return true
}

var camelCase = lazy.Regexp(`^[A-Za-z][a-z]{1,14}([A-Z][a-z]{1,14})+$`)

// unprefixedTokens are known by something other than their start.
var unprefixedTokens = []rule{
	newRule(`\d{6,12}:AA[\w-]{30,}`, keyMarker, ":AA"),                       // Telegram
	newRule(`[\w~.]{3}\dQ~[\w~.-]{31,34}`, keyMarker, "Q~"),                  // Microsoft Entra
	newRule(`[0-9a-f]{32}-us\d{1,2}\b`, keyMarker, "-us"),                    // Mailchimp
	newRule(`[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,}`, keyMarker, ".atlasv1."), // Terraform
}

// shapedTokens start with too little to be known by that alone.
var shapedTokens = following(
	phrase{"SK", `^(SK[0-9a-f]{32})\b`},                        // Twilio
	phrase{"key-", `^(key-[0-9a-f]{32})(?:$|[^\w.-])`},         // Mailgun
	phrase{"pat", `^(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})`},       // Airtable
	phrase{"A3-", `^(A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5})`}, // 1Password
	phrase{"v1.0-", `^(v1\.0-[0-9a-f]{24}-[0-9a-f]{100,})`},    // Cloudflare
	phrase{"MT", discordToken}, phrase{"Nz", discordToken}, phrase{"Nj", discordToken},
	phrase{"OD", discordToken}, phrase{"OT", discordToken},
)

const discordToken = `^(\w{24,28}\.[\w-]{6}\.[\w-]{27,})`

// webhooks keep their host, and lose the part of the path that lets anyone post.
var webhooks = following(
	phrase{"hooks.slack.com", `^[\w.]+\\?/(?:services|workflows|triggers)\\?/((?:\\?/|\w){20,})`},
	phrase{"discord", `^discord(?:app)?\.com/api/(?:v\d+/)?webhooks/(\d+/[\w-]{20,})`},
	phrase{"office.com/webhook", `^office\.com/webhook(?:b2)?/([\w@/-]{30,})`},
	phrase{"hooks.zapier.com", `^[\w.]+/hooks/catch/([\w/]{8,})`},
	phrase{"maker.ifttt.com", `^[\w./-]+?/key/([\w-]{16,})`},
	phrase{"/bot/v2/hook/", `^/bot/v2/hook/([\w-]{20,})`}, // Lark
)
