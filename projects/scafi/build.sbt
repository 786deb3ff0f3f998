name := "rounds"
scalaVersion := "3.3.6"

libraryDependencies ++= Seq(
  ("it.unibo.scafi" %% "scafi-core" % "1.1.6").cross(CrossVersion.for3Use2_13),
  "org.scalatest" %% "scalatest" % "3.2.19" % Test
)
