package dev.slipway.gateway.console;

import dev.slipway.gateway.console.view.ListPage;
import dev.slipway.gateway.console.view.Overview;
import dev.slipway.gateway.console.view.PageFrame;
import dev.slipway.gateway.console.view.PageLinks;
import dev.slipway.gateway.console.view.ResourceView;
import dev.slipway.gateway.console.view.SignInView;
import dev.slipway.gateway.console.view.SyncDiffView;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.preview.ObjectReport;
import io.quarkus.qute.CheckedTemplate;
import io.quarkus.qute.TemplateInstance;

/** The templates. The build checks each expression against these types, and Qute escapes it. */
@CheckedTemplate(basePath = "console")
final class PageTemplates {
  private PageTemplates() {}

  static native TemplateInstance overview(PageFrame frame, Overview overview);

  static native TemplateInstance list(PageFrame frame, ListPage list);

  static native TemplateInstance resource(PageFrame frame, ResourceView view);

  static native TemplateInstance objects(ObjectReport report, PageLinks links);

  static native TemplateInstance diff(SyncDiffView diff);

  static native TemplateInstance signIn(SignInView view);

  static native TemplateInstance cliLogin(String who, String server, String confirmPath);

  static native TemplateInstance cliCode(String code, long minutes);

  static native TemplateInstance problem(Problem problem);
}
