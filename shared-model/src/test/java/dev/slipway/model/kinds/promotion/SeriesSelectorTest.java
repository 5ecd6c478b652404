package dev.slipway.model.kinds.promotion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.junit.jupiter.api.Test;

class SeriesSelectorTest {
  @Test
  void findsSelectorsAndNoOtherWord() {
    String query =
        """
        histogram_quantile(0.99, sum BY (le, pod) (rate(a:b {x="or y"}[30s] offset 1m))) # c
          > bool on (le) group_left sum(bare) without (z) * 1e3 or {__name__="d"}
          unless label_replace(e, "f", "g{h}", "i", ".*") != Inf
        """;

    assertThat(SeriesSelector.in(query))
        .extracting(SeriesSelector::text)
        .containsExactly("a:b {x=\"or y\"}", "bare", "{__name__=\"d\"}", "e");
  }

  @Test
  void aLabelsValueHidesNoMatcher() {
    assertThat(SeriesSelector.in("up{a = 'b=\"c\"', d!~`e`}").get(0).matchers())
        .extracting("label", "operator", "value")
        .containsExactly(tuple("a", "=", "b=\"c\""), tuple("d", "!~", "e"));
  }
}
