package dev.slipway.architecture;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.GeneralCodingRules.ACCESS_STANDARD_STREAMS;
import static com.tngtech.archunit.library.GeneralCodingRules.NO_CLASSES_SHOULD_USE_FIELD_INJECTION;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import dev.slipway.common.controller.Run;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BoundariesTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.slipway");
  private static final List<String> SERVICES =
      List.of("gateway", "inventory", "talos", "pools", "addons", "reconciler", "promotion");
  private static final String[] IN_A_SERVICE =
      packages(Stream.concat(SERVICES.stream(), Stream.of("common")));

  /** They are under the talos service's package, and no part of it. */
  private static final String[] TALOS_LIBRARIES =
      packages(Stream.of("talos.config", "talos.credentials"));

  @Test
  void noServiceDependsOnAnother() {
    for (String service : SERVICES) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(Stream.of(service)))
          .should()
          .dependOnClassesThat(
              resideInAnyPackage(
                      packages(SERVICES.stream().filter(other -> !other.equals(service))))
                  .and(resideOutsideOfPackages(TALOS_LIBRARIES)))
          .check(PRODUCT);
    }
  }

  @Test
  void theChassisKnowsNoService() {
    noClasses()
        .that()
        .resideInAPackage("dev.slipway.common..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(SERVICES.stream()))
        .check(PRODUCT);
  }

  @Test
  void theApplyEngineNeedsNoServiceAndNoFramework() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(Stream.of("kube", "helm", "process")))
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(IN_A_SERVICE)
                .or(resideInAnyPackage("io.quarkus..", "jakarta..", "org.apache.kafka..")))
        .check(PRODUCT);
  }

  @Test
  void packagesFormNoCycle() {
    SlicesRuleDefinition.slices()
        .matching("dev.slipway.(**)")
        .should()
        .beFreeOfCycles()
        .check(PRODUCT);
  }

  @Test
  void noTwoClassesShareAName() {
    Map<String, List<String>> byName =
        PRODUCT.stream()
            .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
            // Talos names its own messages.
            .filter(type -> !type.getPackageName().startsWith("dev.slipway.talos.api.wire"))
            .collect(groupingBy(JavaClass::getSimpleName, mapping(JavaClass::getName, toList())));

    assertThat(byName.values()).filteredOn(classes -> classes.size() > 1).isEmpty();
  }

  @Test
  void whatShipsHoldsNoTestDouble() {
    noClasses()
        .should()
        .haveNameMatching(".*[.$](Fake|Stub|Mock|Dummy|Scripted|Test)[A-Z]\\w*")
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.slipway.testkit..", "dev.slipway.testrun..", "org.junit..", "org.assertj..")
        .check(PRODUCT);
  }

  /** A Run that commits nothing, as TestRun is, would be a test double by another name. */
  @Test
  void onlyTheChassisImplementsARun() {
    classes()
        .that()
        .implement(Run.class)
        .should()
        .resideInAPackage("dev.slipway.common.loop")
        .check(PRODUCT);
  }

  @Test
  void servicesStartProgramsInOneWay() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(Stream.concat(SERVICES.stream(), Stream.of("common", "kube", "helm"))))
        .should()
        .dependOnClassesThat()
        .areAssignableTo(ProcessBuilder.class)
        .check(PRODUCT);
  }

  @Test
  void noServiceKnowsOfTheSimulatorOrTheTools() {
    noClasses()
        .that()
        .resideInAnyPackage(IN_A_SERVICE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(Stream.of("simulator", "servers", "cli", "testkit")))
        .check(PRODUCT);
  }

  @Test
  void theSimulatorKnowsNothingOfSlipwaysOwnWorkings() {
    noClasses()
        .that()
        .resideInAPackage("dev.slipway.simulator..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            packages(
                Stream.of(
                    "common",
                    "gateway",
                    "inventory",
                    "pools",
                    "addons",
                    "reconciler",
                    "promotion")))
        .check(PRODUCT);
  }

  @Test
  void theModelNeedsNoFrameworkAndDoesNoInputOrOutput() {
    classes()
        .that()
        .resideInAPackage("dev.slipway.model..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "dev.slipway.model..",
            "java..",
            "com.fasterxml.jackson..",
            "com.github.therapi..",
            "org.yaml..",
            "org.apache.commons.text..",
            "inet.ipaddr..",
            "com.cronutils..",
            "org.jspecify..",
            "")
        .check(PRODUCT);
    noClasses()
        .that()
        .resideInAPackage("dev.slipway.model..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.nio.file..", "java.net.http..", "java.sql..")
        .check(PRODUCT);
  }

  @Test
  void controllersReachKafkaAndTheDatabaseOnlyThroughTheChassis() {
    noClasses()
        .that()
        .resideInAnyPackage(
            packages(SERVICES.stream().filter(service -> !service.equals("gateway"))))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..",
            "org.hibernate..",
            "java.sql..",
            "org.eclipse.microprofile.reactive..",
            "dev.slipway.common.kafka..",
            "dev.slipway.common.store..")
        .check(PRODUCT);
  }

  @Test
  void noServiceSleepsOutsideTheChassis() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(SERVICES.stream()))
        .should()
        .callMethod(Thread.class, "sleep", long.class)
        .check(PRODUCT);
  }

  @Test
  void servicesWriteToTheLogAndNotToTheConsole() {
    noClasses()
        .that()
        .resideInAnyPackage(IN_A_SERVICE)
        .should(ACCESS_STANDARD_STREAMS)
        .check(PRODUCT);
  }

  @Test
  void beansAreInjectedThroughTheirConstructors() {
    NO_CLASSES_SHOULD_USE_FIELD_INJECTION.check(PRODUCT);
  }

  private static String[] packages(Stream<String> names) {
    return names.map(name -> "dev.slipway." + name + "..").toArray(String[]::new);
  }
}
