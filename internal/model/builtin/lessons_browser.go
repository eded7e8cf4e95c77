package builtin

import (
	"fmt"
	"strings"

	"github.com/supervisor/supervisor/internal/body/browser"
)

func openPage(purpose, path string) step {
	return step{purpose, browser.Open, fmt.Sprintf(`{"url":%q}`, path)}
}

func click(purpose, target string) step {
	return step{purpose, browser.Click, fmt.Sprintf(`{"target":%q}`, target)}
}

func readPage(purpose string) step { return step{purpose, browser.Read, "{}"} }

func browserLesson(b brief) lesson {
	open, found := b.ours(browser.Open)
	if !found {
		return lesson{}
	}
	if !strings.HasSuffix(open.Description, ": "+browser.PracticeOrigin) {
		return anySiteLesson(b)
	}
	order := b.rng.Perm(len(browser.Stock))
	item, other := browser.Stock[order[0]], browser.Stock[order[1]]
	itemPage := openPage("Open the page of the "+item, "/tools/"+item)
	help := openPage("Find whom to ask for a longer loan", "/help")
	if !b.writes {
		return lesson{
			"Look up the " + item + " in the tool library",
			fmt.Sprintf("Use when asked whether a website lists an item as available, and on what terms, "+
				"without submitting anything. The worked example is the %s on a practice site.", item),
			[]step{
				openPage("See what the catalogue lists", "/"), itemPage, help,
				openPage("Compare it with the "+other, "/tools/"+other), openPage("See who has reserved what", "/reservations"),
				readPage("Confirm that the list is the same"),
			},
		}
	}
	return lesson{
		"Reserve the " + item + " in the tool library",
		fmt.Sprintf("Use when something must be booked through a web form: open its page, fill in the form, "+
			"submit it, and check the page that comes back. The worked example is the %s on a practice site.", item),
		[]step{
			itemPage,
			{"Enter the member number", browser.Fill,
				fmt.Sprintf(`{"target":"Member number","value":"M-%d"}`, 100+b.rng.IntN(900))},
			click("Submit the form", "Reserve"),
			click("Check that the reservation is listed", "Reservations"),
			openPage("See that the catalogue shows it as reserved", "/"), help,
		},
	}
}

// anySiteLesson is the lesson for a site other than the practice site.
// It submits no form, since it cannot know what that would do.
func anySiteLesson(b brief) lesson {
	front := openPage("Open the front page", "/")
	if !b.writes {
		return lesson{
			"Read a site's front page",
			"Use when asked what a site says or offers, without clicking anything: " +
				"open its front page, and read the text and the controls.",
			[]step{front, readPage("Read it again, in case scripts have added to it")},
		}
	}
	return lesson{
		"Follow a link from a site's front page",
		"Use when what you need is a click away: open the front page, click a link by its ref, and read where it leads.",
		[]step{front, click("Follow the first link", "link 1"), readPage("Read the page that it led to")},
	}
}
