package dev.slipway.testkit;

import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A gateway's console in a Chromium tab with cookies of its own. Use it from one thread. */
public final class Console implements AutoCloseable {
  private static final int DESKTOP_WIDTH = 1280;
  private static final int PHONE_WIDTH = 390;
  private static final int HEIGHT = 800;

  public final Page page;
  private final URI gateway;
  private final List<String> faults = new ArrayList<>();
  private int width;

  public Console(URI gateway) {
    this.gateway = gateway;
    page = Chromium.shared().newPage();
    useDesktop();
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
          if (!request.url().startsWith(gateway.resolve("/").toString())) {
            faults.add("asked for " + request.url());
          }
        });
    page.onDialog(Dialog::accept);
  }

  public void signIn(String token) {
    open("/");
    page.getByLabel("Token").fill(token);
    page.keyboard().press("Enter");
    page.waitForURL("**/console");
  }

  public void open(String path) {
    page.navigate(gateway.resolve(path).toString());
  }

  public void follow(String link) {
    page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(link).setExact(true))
        .first()
        .click();
    page.waitForLoadState();
  }

  /** Tabs to the button with this id and presses it, with no mouse. */
  public void press(String button) {
    page.locator("button[id='" + button + "']").waitFor();
    for (int tabs = 0; !button.equals(page.evaluate("document.activeElement.id")); tabs++) {
      if (tabs == 100) {
        throw new AssertionError("The keyboard does not reach the button " + button);
      }
      page.keyboard().press("Tab");
    }
    page.keyboard().press("Enter");
  }

  /** Waits, without reloading, until such an element shows the text, and returns it. */
  public Locator awaitText(String selector, String text) {
    Locator found =
        page.locator(selector).filter(new Locator.FilterOptions().setHasText(text)).first();
    found.waitFor();
    return found;
  }

  /** The text of each such element, now. */
  public List<String> texts(String selector) {
    return page.locator(selector).allInnerTexts();
  }

  public void usePhone() {
    resize(PHONE_WIDTH);
  }

  public void useDesktop() {
    resize(DESKTOP_WIDTH);
  }

  private void resize(int pixels) {
    width = pixels;
    page.setViewportSize(width, HEIGHT);
  }

  /** Whether the page as a whole is wider than the window. */
  public boolean scrollsSideways() {
    return Boolean.TRUE.equals(page.evaluate("document.documentElement.scrollWidth > innerWidth"));
  }

  /**
   * If CONSOLE_PICTURES names a folder, leaves four pictures there for people to look at: light and
   * dark, at desktop and phone width.
   */
  public void photograph(String name) {
    String folder = System.getenv("CONSOLE_PICTURES");
    if (folder == null) {
      return;
    }
    int before = width;
    usePhone();
    photographLightAndDark(Path.of(folder), name + "-phone");
    useDesktop();
    photographLightAndDark(Path.of(folder), name);
    resize(before);
  }

  private void photographLightAndDark(Path folder, String name) {
    for (ColorScheme scheme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
      page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(scheme));
      String file = scheme == ColorScheme.DARK ? name + "-dark.png" : name + ".png";
      page.screenshot(
          new Page.ScreenshotOptions()
              .setFullPage(true)
              // A list of thousands would make a picture that no viewer opens.
              .setClip(0, 0, width, 4 * HEIGHT)
              .setPath(folder.resolve(file)));
    }
  }

  /**
   * Scripts that failed, refused requests, what the page's policy blocked, and calls to other
   * sites. A test removes those that it expects.
   */
  public List<String> faults() {
    return faults;
  }

  @Override
  public void close() {
    page.close();
  }
}
