package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A site's console in Chromium, signed in. */
final class Console implements AutoCloseable {
  private static final Path PICTURES = Path.of("target/console");

  final Page page;
  private final Playwright playwright;
  private final String url;
  private final List<String> faults = new ArrayList<>();

  Console(Site site, Path chromium) {
    url = site.env("SLIPWAY_URL");
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    page =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(chromium)
                    // No name resolves, so the browser cannot call its makers.
                    .setArgs(
                        List.of(
                            "--disable-gpu",
                            "--disable-quic",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
            .newPage();
    page.setDefaultTimeout(60_000);
    page.onPageError(faults::add);
    page.onConsoleMessage(
        message -> {
          if (message.type().equals("error")) {
            faults.add(message.text());
          }
        });
    page.onRequest(
        request -> {
          if (!request.url().startsWith(url)) {
            faults.add("asked for " + request.url());
          }
        });
    page.onDialog(Dialog::accept);
  }

  void signIn(String token) {
    page.navigate(url);
    page.getByLabel("Token").fill(token);
    photograph("sign-in");
    page.keyboard().press("Enter");
    page.waitForURL("**/console");
  }

  void follow(String link) {
    page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(link).setExact(true))
        .first()
        .click();
    page.waitForLoadState();
  }

  /** Tabs to the button and presses it, with no mouse. */
  void press(String button) {
    page.locator("button#" + button).waitFor();
    for (int tabs = 0;
        tabs < 100 && !button.equals(page.evaluate("document.activeElement.id"));
        tabs++) {
      page.keyboard().press("Tab");
    }
    assertThat(page.evaluate("document.activeElement.id")).isEqualTo(button);
    page.keyboard().press("Enter");
  }

  /** Waits, without reloading, until such an element shows the text. */
  void awaitText(String selector, String text) {
    page.locator(selector).filter(new Locator.FilterOptions().setHasText(text)).first().waitFor();
  }

  /** Leaves a light and a dark picture in the module's target folder, for people to look at. */
  void photograph(String name) {
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      String file = scheme == ColorScheme.DARK ? name + "-dark.png" : name + ".png";
      page.screenshot(
          new Page.ScreenshotOptions().setFullPage(true).setPath(PICTURES.resolve(file)));
    }
  }

  /** Scripts that failed, what the page's policy blocked, and calls to other sites. */
  List<String> faults() {
    return faults;
  }

  @Override
  public void close() {
    playwright.close();
  }
}
