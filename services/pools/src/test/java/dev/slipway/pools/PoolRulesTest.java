package dev.slipway.pools;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PoolRulesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          targetSize: 1, autoscaler: {minReplicas: 1, maxReplicas: 2} | targetSize: must be left out
          updatePolicy: {replacementMethod: RECREATE, maxSurge: {fixed: 1}} | maxSurge: must be 0 with RECREATE
          updatePolicy: {replacementMethod: RECREATE, maxUnavailable: {percent: 0}} | maxUnavailable: must be above 0
          updatePolicy: {maxSurge: {fixed: 0}, maxUnavailable: {fixed: 0}} | needs maxSurge or maxUnavailable above 0
          updatePolicy: {maxSurge: {fixed: 1, percent: 1}} | needs exactly one of fixed and percent
          updatePolicy: {minimalAction: REPLACE, mostDisruptiveAction: RESTART} | must not be more than mostDisruptiveAction
          distributionPolicy: {targetShape: BALANCED}, updatePolicy: {regionalRedistributionType: PROACTIVE} | must be NONE with the target shape
          versions: {a: {instanceTemplate: t, targetSize: {percent: 60}}, b: {instanceTemplate: t, targetSize: {percent: 60}}} | add up to more than 100
          allInstancesConfig: {labels: {topology.kubernetes.io/zone: a}} | comes from each member
          allInstancesConfig: {labels: {slipway.dev/pool: a}} | is under slipway.dev
          statefulDisks: {sdb: false}, autoscaler: {minReplicas: 1, maxReplicas: 2} | autoscaler: is not allowed in a stateful pool
          statefulDisks: {sdb: false}, updatePolicy: {replacementMethod: SUBSTITUTE} | must be RECREATE in a stateful pool
          statefulDisks: {sdb: false}, updatePolicy: {regionalRedistributionType: PROACTIVE} | must be NONE in a stateful pool
          statefulDisks: {sdb: false, sdc: true} | mixes disks
          statefulDisks: {sdb: true}, statefulConfig: {db: {preservedState: {disks: {data: {source: S1}}}}} | mixes disks
          statefulDisks: {/dev/sdb: false}, statefulConfig: {db: {preservedState: {disks: {sdb: {source: S1}}}}} | is set in statefulDisks too
          statefulConfig: {db: {preservedState: {disks: {a: {source: S1}, b: {source: s1}}}}} | is named twice
          statefulConfig: {db: {preservedState: {disks: {a: {source: S1, readOnly: true, deleteOnInstanceDeletion: true}}}}} | must be false for a read-only disk
          allInstancesConfig: {metadata: {role: a}}, statefulConfig: {db: {preservedState: {metadata: {role: b}}}} | is set in allInstancesConfig too
          """)
  void refusesWhatAPoolCannotKeepTo(String fields, String fault) {
    assertThat(SpecFragments.faults(fields)).singleElement().asString().contains(fault);
  }
}
