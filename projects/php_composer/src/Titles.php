<?php

namespace Report;

final class Titles
{
    private const STYLE = <<<'XSL'
        <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">
          <output method="text"/>
          <template match="/"><for-each select="//title"><value-of select="."/>;</for-each></template>
        </stylesheet>
        XSL;

    public static function of(string $xml): string
    {
        $processor = new \XSLTProcessor();
        $processor->importStylesheet(new \SimpleXMLElement(self::STYLE));
        return $processor->transformToXml(new \SimpleXMLElement($xml));
    }
}
