name := "thermostat"
crossPaths := false
autoScalaLibrary := false

libraryDependencies ++= Seq(
  "junit" % "junit" % "4.13.2" % Test,
  "org.mockito" % "mockito-core" % "5.20.0" % Test,
  "com.github.sbt" % "junit-interface" % "0.13.3" % Test
)
Test / fork := true
