"""How many short tables each detector and list of encodings reads right.

The tables are model-written. Only the tuning sets were used to choose the library and the list.
"""

import random
from functools import partial
from importlib.util import find_spec

import chardet

from logreg_core import InputError
from logreg_core.data.readers.text import as_utf8
from logreg_core.data.source import ENCODINGS, DetectedFormat

# One table a line: its encoding, three column names, then the two labels of its last column.
WESTERN_TUNING = """
cp1252 Größe,Gewicht,Befund gesund,krank
cp1252 Alter,Dosis,Ergebnis geprüft,offen
cp1252 Länge,Breite,Sorte früh,spät
cp1252 Umsatz_€,Monate,Kunde aktiv,gekündigt
cp1252 Alter,Einkommen,Stadt Köln,Bonn
cp1252 âge,poids,issue vivant,décédé
cp1252 durée,montant,accord oui,non
cp1252 taille,revenu,statut marié,seul
cp1252 coût,volume,saison été,hiver
cp1252 año,ingresos,compra sí,no
cp1252 edad,peso,diagnóstico sano,enfermo
cp1252 precio,tamaño,zona norte,sur
cp1252 idade,salário,aprovado sim,não
cp1252 preço,volume,cidade São_Paulo,Recife
cp1252 età,reddito,esito sì,no
cp1252 ålder,vikt,rökare ja,nej
cp1252 højde,vægt,køn mand,kvinde
cp1252 ikä,paino,tulos kyllä,ei
cp1252 leeftijd,dosis,patiënt ziek,gezond
cp1252 temp_°C,humidity,rain yes,no
cp1252 dose_µg,age,response yes,no
cp1252 price_£,rooms,sold yes,no
cp1252 area_m²,floor,lift yes,no
cp1252 visits,spend,shop café,bar
cp1252 age,score,answer don’t_know,agree
cp1252 height,income,band 18–34,35–64
"""
WESTERN_HELD_OUT = """
cp1252 Höhe,Druck,Ausfall ja,nein
cp1252 Alter,Puls,Geschlecht männlich,weiblich
cp1252 Miete,Fläche,Lage Straße,Hof
cp1252 Dauer,Preis,Ort Zürich,Bern
cp1252 note,heures,résultat reçu,refusé
cp1252 surface,loyer,pièce cuisine,salon
cp1252 prix_€,stock,vendu oui,non
cp1252 poids,taille,sexe garçon,fille
cp1252 días,importe,pagado si,no
cp1252 edad,nota,país España,Chile
cp1252 presión,pulso,riesgo alto,bajo
cp1252 duração,valor,pago sim,nao
cp1252 idade,peso,estado saudável,doente
cp1252 quantità,prezzo,città Roma,Forlì
cp1252 längd,pris,stad Malmö,Lund
cp1252 alder,lønn,by Tromsø,Oslo
cp1252 aldur,þyngd,svar já,nei
cp1252 edat,alçada,grup control,tractat
cp1252 angle_°,speed,hit yes,no
cp1252 volume_cm³,mass,floats yes,no
cp1252 cost_¥,items,member yes,no
cp1252 age,tenure,manager José,Mary
cp1252 weeks,dose,group naïve,treated
cp1252 units,price,brand Acme®,other
cp1252 salinity_‰,depth,fish yes,no
cp1252 age,income,reply “yes”,“no”
"""
OTHERS_TUNING = """
cp1250 wzrost,ciśnienie,płeć kobieta,mężczyzna
cp1250 dochód,staż,spłata spłacony,zaległy
cp1250 věk,příjem,výsledek úspěch,neúspěch
cp1250 életkor,testsúly,eredmény sikerült,előjegyzett
cp1250 dob,težina,liječenje uspješno,neuspješno
cp1250 vârstă,înălţime,fumător da,niciodată
cp1251 возраст,доход,решение одобрено,отказ
cp1251 вік,зріст,стать жінка,чоловік
cp1251 възраст,тегло,пушач да,не
cp1253 ύψος,βάρος,φύλο άνδρας,γυναίκα
cp1253 τιμή,ποσότητα,αγορά ναι,όχι
cp1254 ağırlık,boy,cinsiyet kadın,erkek
cp1254 gelir,borç,başvuru onaylandı,reddedildi
cp1255 גיל,משקל,תוצאה בריא,חולה
cp1256 العمر,الوزن,النتيجة ناجح,راسب
cp1257 amžius,ūgis,rūko taip,ne
cp1257 vecums,ienākumi,rezultāts jā,nē
cp874 อายุ,น้ำหนัก,ผล ผ่าน,ไม่ผ่าน
gb18030 年龄,收入,是否购买 是,否
gb18030 身高,体重,性别 男,女
cp950 價格,數量,狀態 成功,失敗
cp950 身高,體重,性別 男,女
cp932 年齢,年収,購入 あり,なし
cp932 身長,体重,判定 陽性,陰性
cp949 키,몸무게,성별 남자,여자
cp949 소득,기간,승인 예,아니오
mac_roman Größe,Länge,Prüfung gültig,ungültig
mac_roman âge,durée,état guéri,décédé
"""
OTHERS_HELD_OUT = """
cp1250 długość,szerokość,jakość dobra,zła
cp1250 cena,ilość,sprzedaż udana,żadna
cp1250 délka,šířka,třída první,čtvrtá
cp1250 vek,hmotnosť,fajčiar áno,nie
cp1250 jövedelem,időtartam,minősítés jó,gyenge
cp1250 starost,višina,občina Kočevje,Žalec
cp1251 рост,вес,диагноз здоров,болен
cp1251 цена,площадь,район центр,окраина
cp1251 тривалість,вартість,оплата так,ні
cp1253 εισόδημα,διάρκεια,δάνειο έγκριση,απόρριψη
cp1253 βαθμός,ώρες,μάθημα πέρασε,κόπηκε
cp1254 sıcaklık,basınç,arıza var,yok
cp1254 maaş,kıdem,ayrıldı evet,hayır
cp1255 מחיר,כמות,נמכר כן,לא
cp1256 الدخل,المدة,القرار قبول,رفض
cp1257 kaina,trukmė,būsena sėkmė,nesėkmė
cp1257 vanus,kõrgus,töötab jah,ei
cp874 รายได้,ราคา,เพศ ชาย,หญิง
gb18030 温度,压力,故障 正常,异常
gb18030 学习时间,成绩,等级 及格,不及格
cp950 溫度,壓力,故障 正常,異常
cp950 收入,年資,是否離職 是,否
cp932 価格,面積,地域 東京,大阪
cp932 スコア,回数,結果 合格,不合格
cp949 온도,압력,상태 정상,고장
cp949 점수,시간,등급 통과,탈락
mac_roman año,tamaño,decisión sí,no
mac_roman preço,duração,situação pago,não
"""
SETS = {
    "Western, tuning": WESTERN_TUNING,
    "others, tuning": OTHERS_TUNING,
    "Western, held out": WESTERN_HELD_OUT,
    "others, held out": OTHERS_HELD_OUT,
}
SHORT = ["utf-8", "utf-16", "cp1252", "cp1251", "gb18030", "cp932"]
LISTS = {
    "our list": list(ENCODINGS),
    "without ISO 8859-3": [name for name in ENCODINGS if name != "iso8859-3"],
    "with Thai": [*ENCODINGS, "cp874"],
    "six encodings": SHORT,
    "all it knows": None,
}


def tables(lines):
    """Each text with its encoding: with 8 and 120 rows, and with 0 and 1 in place of the labels."""
    for line in lines.strip().splitlines():
        encoding, names, labels = (part.replace("_", " ") for part in line.split())
        rng = random.Random(line)
        for rows, classes in (8, labels.split(",")), (120, labels.split(",")), (30, "01"):
            body = (
                f"{rng.randint(18, 90)},{rng.uniform(0, 99):.1f},{classes[row % 2]}\r\n"
                for row in range(rows)
            )
            if not (text := f"{names}\r\n{''.join(body)}").isascii():
                yield text, encoding


def far_down(lines):
    """Each Western table below 20 kB of ASCII, so that its accents come only at the end."""
    for text, encoding in tables(lines):
        ascii_rows = text.encode("ascii", errors="ignore").decode()
        yield ascii_rows * (1 + 20_000 // len(ascii_rows)) + text, encoding


def by_chardet(encodings, data):
    found = chardet.detect(data, include_encodings=encodings, compat_names=False)["encoding"]
    return found and data.decode(found, errors="replace")


def by_charset_normalizer(encodings, data):
    from charset_normalizer import from_bytes

    # Its default thresholds are for prose, and read fewer tables right.
    matches = from_bytes(data, cp_isolation=encodings, threshold=float("inf"), language_threshold=0)
    return str(matches.best())


def by_logreg_lab(data):
    try:
        return as_utf8(data, None, DetectedFormat()).decode()
    except InputError:
        return None


def main():
    sets = {name: list(tables(lines)) for name, lines in SETS.items()}
    sets["all, as UTF-8"] = [(text, "utf-8") for each in sets.values() for text, _ in each]
    sets["Western, far down"] = list(far_down(WESTERN_HELD_OUT))
    libraries = {"chardet": by_chardet}
    if find_spec("charset_normalizer"):
        libraries["charset-normalizer"] = by_charset_normalizer
    readers = {"LogReg Lab": by_logreg_lab} | {
        f"{library}, {name}": partial(reader, encodings)
        for library, reader in libraries.items()
        for name, encodings in LISTS.items()
    }
    print("| Read right |", " | ".join(f"{name} ({len(each)})" for name, each in sets.items()), "|")
    print("|---" * (1 + len(sets)) + "|")
    for name, reader in readers.items():
        counts = (
            sum(reader(text.encode(encoding)) == text for text, encoding in each)
            for each in sets.values()
        )
        print(f"| {name} |", " | ".join(map(str, counts)), "|")


if __name__ == "__main__":
    main()
