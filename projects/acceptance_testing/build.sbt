name := "library-loans"
crossPaths := false
autoScalaLibrary := false

libraryDependencies ++= Seq(
  "io.cucumber" % "cucumber-java" % "7.20.1" % Test,
  "io.cucumber" % "cucumber-junit" % "7.20.1" % Test,
  "com.github.sbt" % "junit-interface" % "0.13.3" % Test
)
