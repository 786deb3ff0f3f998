package recall

import dev.langchain4j.model.ollama.OllamaModels
import scala.jdk.CollectionConverters.*

object Server:
  val url: String = "http://" + sys.env.getOrElse("OLLAMA_HOST", "localhost:11434")

  def models(): List[String] =
    OllamaModels.builder().baseUrl(url).build().availableModels().content().asScala.map(_.getName).toList
